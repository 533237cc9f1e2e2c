% Need against ability: whoever lacks something stands to be helped by whoever has it.

side(able, source).
side((in_need; in_trouble), goal).

holds(W, X) :- said_of(W, X).
holds(W, X) :- about(W, X), not said_of(W, _), not class(V, cognition) : together(V, W).

% "had a spare" is having; "had a flat tyre", "had to" and "had helped" are not.
has(V) :- class(V, have), not word(V+1, "to"), not perfect(V), not qualified(V).
perfect(V) :- class(V, have), next(V, W), tag(W, (verb; aux)).
perfect(V) :- class(V, have), dep(_, aux, V).
qualified(V) :- class(V, have), together(V, W), class(W, (trouble; need; bad; aid; means; plenty; occasion)), not class(W, possession).

% means(W, 1) for a word of having or ability, and -1 for one of lack.
plain_means(W, 1) :- class(W, (means; plenty)), not sought(W), not reports(W).
sought(W) :- class(V, (need; wish)), verb(V), together(V, W).
reports(V) :- class(V, cognition), subject_word(V+1..V+2).
plain_means(W, 1) :- has(W).
plain_means(V, -1) :- class(V, have), together(V, W), class(W, bad), not class(W, trouble), not class(W, need), not perfect(V), not word(V+1, "to").
plain_means(W, 1) :- class(W, provider), described_as(W).
plain_means(W, -1) :- class(W, dependant), described_as(W).
described_as(W) :- dep(W, cop, _), tag(W, noun).
described_as(W) :- dep(M, appos, W), mention(M, _).
described_as(W) :- word(B, "be"), tag(B+1, det), W = B+2..B+3, tag(W, noun), not tag(W-1, adp).
enjoys(V) :- class(V, have), together(V, W), class(W, experience), class(W-1, good).
qualified(V) :- enjoys(V).
cue(X, given, V, likely) :- enjoys(V), holds(V, X).
plain_means(V, -1) :- class(V, have), together(V, W), class(W, occasion), not perfect(V).
plain_means(W, -1) :- class(W, need), not offered_need(W), not remedied(W).
plain_means(W, -1) :- class(W, wish), not word(W+1, "to"), not offered_need(W).
offered_need(W) :- offering(V), class(W, (need; wish)), V < W.
% Negation turns it round, and so does a favour that fell through, where a domain says so.
turned(W) :- negated(W), not thwarted(W).
turned(W) :- thwarted(W), not negated(W).
means(W, N) :- plain_means(W, N), not turned(W).
means(W, -N) :- plain_means(W, N), turned(W).

% "could finish" is as true of the helped as of the helper; "could not" is not.
cue(X, in_need, W, likely) :- class(W, can), negated(W+2), holds(W, X), not thwarted(W).
cue(slot, in_need, W, possible) :- class(W, wish), word(W+1, "to"), holds(W, slot), not turned(W).
cue(slot, in_need, W, possible) :- word(W, "have"), word(W+1, "to"), holds(W, slot), not turned(W).
cue(X, in_need, W, possible) :- word(W, "no"), verb(W-1), not plain_means(W-1, _), not class(W+1, trouble), holds(W, X), not thwarted(W).
cue(X, able, W, possible) :- means(W, 1), holds(W, X), has(W).
cue(X, able, W, likely) :- means(W, 1), holds(W, X), not has(W).
cue(X, in_need, W, likely) :- means(W, -1), holds(W, X).

% Trouble belongs to the owner or victim that its clause names, or else to the clause's topic.
troubled(W, X) :- class(W, trouble), about(W, X), not victim(W, _), not remedied(W).
troubled(W, X) :- victim(W, X).
victim(W, X) :- class(W, trouble), affects(W, X), not class(W, loss).
victim(W, X) :- class(W, trouble), owner(W, X).
victim(W, X) :- class(W, trouble), together(M, W), mention(M, X), not about(W, X), part(W, X).
% In "fixed the broken lamp", the trouble is not the fixer's.
remedied(W) :- class(W, (trouble; need)), deed(V, _), together(V, W), not finite_verb(W), not negated(V).
finite_verb(W) :- verb(W), not tag(W-1, det), not possessive(W-1).
cue(X, in_trouble, W, likely) :- troubled(W, X), not negated(W), not thwarted(W), not guessed(W).
cue(X, in_trouble, W, possible) :- troubled(W, X), not negated(W), not thwarted(W), guessed(W).
cue(X, in_trouble, W, faint) :- class(W, bad), about(W, X), candidate(X), not negated(W).

#defined thwarted/1.
