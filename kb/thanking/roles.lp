% Who thanks, and who is thanked.

side(thanker, goal).
side(being_thanked, source).

thanks_role(X, thanker, W) :-
    thanks_word(W), said_of(W, X), not inverted(W), not repeated(W), not owner(W, _), not theirs(W).
thanks_role(X, being_thanked, W) :- inverted(W), said_of(W, X), not repeated(W).
thanks_role(X, thanker, W) :- thanks_word(W), owner(W, X).
thanks_role(X, thanker, W) :- thanks_word(W), oblique(W, ("from"; "by"), X), not predicative(W).
thanks_role(X, thanker, W) :- inverted(W), oblique(W, "by", X).
thanks_role(X, being_thanked, W) :- thanks_word(W), object(W, X).
thanks_role(X, being_thanked, W) :- thanks_word(W), not said_of(W, _), oblique(W, ("to"; "for"), X).
thanks_role(X, being_thanked, W) :-
    thanks_word(W), not said_of(W, _), together(V, W), object(V, X), class(V, (express; give)).

% "the thank-you note that John wrote", "the thanks that John received"
handled(W, V, X) :-
    thanks_word(W), not predicative(W), not said_of(W, _), not owner(W, _), mention(M, X),
    subject_word(M), W < M, M - W < 5, next(M, V), verb(V), not connective(C) : C = W..M.
thanks_role(X, thanker, W) :- handled(W, V, X), not class(V, await_thanks).
thanks_role(X, being_thanked, W) :- handled(W, V, X), class(V, await_thanks).

% "was touched by the thank-you note"
theirs(W) :- thanks_word(W), word(B, "by"), together(B, W), not verb(B+1).
thanks_role(X, being_thanked, W) :- theirs(W), said_of(W, X), not owner(W, _).

cue(slot, Role, W, decisive) :- thanks_role(slot, Role, W), not glad_to_help.
role(X, Role, W) :- thanks_role(X, Role, W), candidate(X).
% One candidate's role gives the other's.
role(Y, being_thanked, none) :- relation(_, gives_thanks_to, Y), not thanks_role(Y, _, _).
role(X, thanker, none) :- relation(X, gives_thanks_to, _), not thanks_role(X, _, _).

% "was thankful to be able to help"
glad_to_help :-
    thanks_role(slot, thanker, W), together(W, V), favour(V, (helper; giver), _), agent(V, slot),
    word(V-1, "to").
