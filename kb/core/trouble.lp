% Whoever is in trouble stands to be helped.

side(in_trouble, goal).

% Trouble belongs to the owner or victim that its clause names, or else to the clause's topic.
victim(W, X) :- class(W, trouble), affects(W, X), not class(W, loss).
victim(W, X) :- class(W, trouble), owner(W, X).
victim(W, X) :- class(W, trouble), together(M, W), mention(M, X), not about(W, X), part(W, X).
troubled(W, X) :- victim(W, X).
troubled(W, X) :- class(W, trouble), about(W, X), not victim(W, _), not remedied(W).

% In "fixed the leaking tap", the trouble is not the fixer's.
heads_clause(W) :- verb(W), not tag(W-1, det), not possessive(W-1).
remedied(W) :-
    class(W, (trouble; need)), deed(V, _), together(V, W), not heads_clause(W), not negated(V).

cue(X, in_trouble, W, likely) :- troubled(W, X), not negated(W), not thwarted(W), not guessed(W).
cue(X, in_trouble, W, possible) :- troubled(W, X), not negated(W), not thwarted(W), guessed(W).
cue(X, in_trouble, W, faint) :- class(W, bad), about(W, X), candidate(X), not negated(W).
