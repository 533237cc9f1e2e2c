% Need against ability: whoever lacks something stands to be helped by whoever has it.
% plain_means(W, 1) marks a word of having or ability, and plain_means(W, -1) one of lack.

side(able, source).
side(in_need, goal).

% "needed a spare" and "knew that he ..." show no means; "asked if he needed" shows no need.
sought(W) :- class(V, (need; wish)), verb(V), together(V, W).
reports(V) :- class(V, cognition), subject_word(V+1..V+2).
offered(W) :- offering(V), class(W, (need; wish)), V < W.
plain_means(W, 1) :- class(W, (means; plenty)), not sought(W), not reports(W).
plain_means(W, -1) :- class(W, need), not offered(W), not remedied(W).
plain_means(W, -1) :- class(W, wish), not word(W+1, "to"), not offered(W).

% "was a plumber", "was a tourist"
described_as(W) :- dep(W, cop, _), tag(W, noun).
described_as(W) :- dep(M, appos, W), mention(M, _).
described_as(W) :- word(B, "be"), tag(B+1, det), W = B+2..B+3, tag(W, noun), not tag(W-1, adp).
plain_means(W, 1) :- class(W, provider), described_as(W).
plain_means(W, -1) :- class(W, dependant), described_as(W).

% Negation turns it round, and so does a favour that fell through, where a domain says so.
turned(W) :- negated(W), not thwarted(W).
turned(W) :- thwarted(W), not negated(W).
means(W, N) :- plain_means(W, N), not turned(W).
means(W, -N) :- plain_means(W, N), turned(W).

holds(W, X) :- said_of(W, X).
holds(W, X) :- about(W, X), not said_of(W, _), not class(V, cognition) : together(V, W).
cue(X, able, W, possible) :- means(W, 1), holds(W, X), has(W).
cue(X, able, W, likely) :- means(W, 1), holds(W, X), not has(W).
cue(X, in_need, W, likely) :- means(W, -1), holds(W, X).

% "could finish" is as true of the helped as of the helper; "could not" is not.
cue(X, in_need, W, likely) :- class(W, can), negated(W+2), holds(W, X), not thwarted(W).
% "wanted to", "had to", "spoke no French"
cue(slot, in_need, W, possible) :- class(W, wish), word(W+1, "to"), holds(W, slot), not turned(W).
cue(slot, in_need, W, possible) :- word(W, "have"), word(W+1, "to"), holds(W, slot), not turned(W).
cue(X, in_need, W, possible) :-
    word(W, "no"), verb(W-1), not plain_means(W-1, _), not class(W+1, trouble), holds(W, X),
    not thwarted(W).

#defined thwarted/1.
