% Who lends, and who borrows.

side(lender, source).
side(borrower, goal).

loan_noun(W) :- word(W, "loan"), not verb(W).
dealing(V, lender, borrower) :- class(V, lend), not loan_noun(V).
dealing(V, borrower, lender) :- class(V, borrow).
dealing(V, borrower, lender) :- class(V, repay).
dealing(V, lender, borrower) :- class(V, reclaim).
set_aside(V) :- dealing(V, _, _).

% In "asked David to borrow" and "told David he could borrow", the grammar misleads.
reversed(V) :- class(V, borrow), subject(V, S), controlled(S), class(S-1, ask).
reversed(V) :- class(V, lend), subject(V, S), class(S, pronoun), class(A, ask), A < S, S - A < 4.
reversed(V) :-
    class(V, borrow), subject(V, S), class(S, pronoun), class(A, permit), A < S, S - A < 4.
reversed(V) :- dealing(V, _, _), passive(V).
% "asked him to return it"
reversed(V) :- class(V, repay), word(V-1, "to"), class(V-2, pronoun), class(V-4..V-3, (ask; wish)).
cue(X, Role, V, decisive) :- dealing(V, Role, _), said_of(V, X), not reversed(V), not doubtful(V).
cue(X, Role, V, decisive) :- dealing(V, _, Role), said_of(V, X), reversed(V), not doubtful(V).
cue(X, Role, V, explicit) :- dealing(V, _, Role), object(V, X).
cue(X, Role, V, explicit) :- dealing(V, Role, _), passive(V), oblique(V, "by", X).
cue(X, lender, V, explicit) :- class(V, borrow), oblique(V, "from", X).
cue(X, lender, V, explicit) :- class(V, borrow), together(V, N), owner(N, X).
% "the coat that John lent him, which he lost": a later pronoun could be either candidate.
doubtful(V) :-
    dealing(V, _, _), subject(V, S), class(S, pronoun), dealing(U, _, _), U < S, part(U, X),
    part(V, X).

% Whoever bears a grudge over a loan is the lender.
cue(X, lender, W, likely) :- class(W, slighted), said_of(W, X), candidate(X), link(cause).

% A loan is the subject's to take, unless the subject grants it.
granted(N) :- loan_noun(N), together(V, N), class(V, (give; permit)), agent(V, _).
cue(X, lender, N, explicit) :- granted(N), said_of(N, X).
cue(X, borrower, N, explicit) :- loan_noun(N), not granted(N), said_of(N, X), not owner(N, _).
cue(X, lender, V, explicit) :- class(V, permit), agent(V, X).
cue(X, borrower, V, explicit) :- class(V, permit), recipient(V, X).
