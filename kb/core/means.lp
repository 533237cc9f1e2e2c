% Need against ability: whoever lacks something stands to be helped by whoever has it.

side(able, source).
side((in_need; in_trouble), goal).

holds(W, X) :- said_of(W, X).
holds(W, X) :- about(W, X), not said_of(W, _).

% "had a spare" is having; "had a flat tyre", "had to" and "had helped" are not.
has(V) :- class(V, have), not word(V+1, "to"), not perfect(V), not qualified(V).
perfect(V) :- class(V, have), next(V, W), tag(W, (verb; aux)).
perfect(V) :- class(V, have), dep(_, aux, V).
qualified(V) :- class(V, have), together(V, W), class(W, (trouble; need; bad; aid; means; plenty)), not class(W, possession).

% means(W, 1) for a word of having or ability, and -1 for one of lack.
plain_means(W, 1) :- class(W, (means; plenty)).
plain_means(W, 1) :- has(W).
plain_means(W, -1) :- class(W, (need; wish)), not word(W+1, "to"), not offered_need(W).
plain_means(W, -1) :- word(W, "need"), not offered_need(W).
offered_need(W) :- offering(V), class(W, (need; wish)), V < W.
means(W, N) :- plain_means(W, N), not negated(W).
means(W, -N) :- plain_means(W, N), negated(W).

% "could finish" is as true of the helped as of the helper; "could not" is not.
cue(X, in_need, W, likely) :- class(W, can), negated(W+2), holds(W, X).
cue(X, able, W, possible) :- means(W, 1), holds(W, X), has(W).
cue(X, able, W, likely) :- means(W, 1), holds(W, X), not has(W).
cue(X, in_need, W, likely) :- means(W, -1), holds(W, X).

% Trouble belongs to the owner or victim that its clause names, or else to the clause's topic.
troubled(W, X) :- class(W, trouble), about(W, X), not victim(W, _), not remedied(W).
troubled(W, X) :- victim(W, X), not remedied(W).
victim(W, X) :- class(W, trouble), affects(W, X), not class(W, loss).
victim(W, X) :- class(W, trouble), owner(W, X).
% In "fixed the broken lamp", the trouble is not the fixer's.
remedied(W) :- class(W, trouble), class(V, (help; service; give)), agent(V, _), together(V, W).
cue(X, in_trouble, W, likely) :- troubled(W, X), not negated(W).
cue(X, in_trouble, W, faint) :- class(W, bad), about(W, X), candidate(X), not negated(W).
