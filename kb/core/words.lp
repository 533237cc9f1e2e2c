% Kinds of word. The solver supplies, for words numbered from 1:
%   word(W, "lemma")   tag(W, verb)   form(W, finite)   form(W, past)   form(W, plural)
%   class(W, help)   dep(Head, nsubj, W)   named(first)   named(second)
%   mention(W, first)   mention(W, second)   mention(W, slot)
% The candidates are first and second in the order of the text. Comments call them John and David.

candidate(first; second).
other(first, second; second, first).
token(W) :- tag(W, _).

possessive(W) :- word(W+1, ("'s"; "'")), not tag(W+1, aux), token(W).
% "her coat", but not "gave her a coat"
possessive(W) :-
    dep(_, nmod_poss, W), not mention(W, first), not mention(W, second), not class(W+1, determiner),
    not tag(W+1, adp).

% Taggers mistake "thanks", "loans" and "helps" for nouns.
verb(W) :- tag(W, verb).
verb(W) :- tag(W, noun), mention(W-1, _), mention(W+1, _).

% next(W, N): N follows W, adverbs aside.
skipped(W) :- tag(W, adv).
skipped(W) :- word(W, ("not"; "n't")).
next(W, W+1) :- token(W), token(W+1).
next(W, N+1) :- next(W, N), skipped(N), token(N+1).

preposition(W, P) :- word(W-1, P), tag(W-1, (adp; part; sconj)), mention(W, _).
preposition(W, P) :- dep(W, case, C), word(C, P), C < W, mention(W, _).

passive(V) :- dep(V, aux_pass, _), form(V, past), not class(V, means).
passive(V) :- class(B, linking), next(B, V), form(V, past), not class(V, means).
passive(V) :- form(V, past), word(V+1, "by"), mention(V+2, _).
