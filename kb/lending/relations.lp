% How the candidates stand to each other. Both must be people, which only names make sure of.

names :- named(first), named(second).
compared :- names, contrasted.
relation(X, is_better_placed_than, Y) :- compared, above(X, Y).

% A loan must be spoken of, or else follow from what one has and the other lacks.
loan :- cue(X, (lender; borrower), _, _), candidate(X).
loan :- cue(X, (able; in_need; in_trouble; asker), _, likely), candidate(X), link(sequel).
relation(X, lends_to, Y) :- names, loan, source(X), goal(Y), other(X, Y), not compared.
% The slot's side then decides the answer, so a model may be asked for it.
helps(X, Y) :- relation(X, lends_to, Y).

% Lending shows means and borrowing shows their lack, but a loan that is granted shows credit.
stake(W, 4) :- dealing(W, lender, _), not passive(W).
forced(W) :- class(W, borrow), together(W, N), class(N, money).
forced(W) :- class(W, borrow), together(V, W), class(V, (need; have; ask)).
forced(W) :- class(W, borrow), slot_part(W).
stake(W, -4) :- forced(W).
stake(W, 0) :- class(W, borrow), not forced(W).
sought_loan(N) :- loan_noun(N), together(V, N), class(V, (ask; seek_loan)).
stake(N, -4) :- sought_loan(N).
stake(N, 0) :- loan_noun(N), not sought_loan(N).
stake(W, 4) :- class(W, repay).
stake(W, -4) :- class(W, refusal).
stake(V, 2) :-
    class(V, acquire), slot_part(V), not ill(W) : together(V, W);
    not class(W, bad) : together(V, W).
