% The subject of each word: by the parse and, where the parse fails, by word order.

parsed_subject(V, S) :- dep(V, (nsubj; nsubj_pass; expl), S), S < V, not possessive(S).

% Places where a party heads no clause: "with David", "gave David a", "told David thank you".
object_like(W) :-
    mention(W, _), tag(W-1, adp), not class(W-1, also_preposition), not class(W-1, time).
object_like(W) :- mention(W, _), verb(W-1), class(W+1, determiner).
object_like(W) :- word(W+1, "thank"), word(W+2, "you").
object_like(W) :- class(W, pronoun), verb(W-1), class(W+1, determiner).

% "let David go", "asked David to go", "made _ grateful"
controlled(W) :- mention(W, _), class(W-1, bare_control), not possessive(W), next(W, V), verb(V).
controlled(W) :- mention(W, _), class(W-1, control), word(W+1, "to"), next(W+1, V), verb(V).
controlled(W) :- mention(W, slot), class(W-1, causative), not possessive(W).

free(W) :- mention(W, _), not object_like(W), not controlled(W), not possessive(W).
clause_subject(W) :- free(W), parsed_subject(_, W).
clause_subject(W) :- free(W), next(W, V), form(V, finite).
clause_subject(W) :-
    mention(W, _), not possessive(W), class(W-1, (cause; result; stop; concession)),
    not class(W-1, also_preposition).
clause_subject(1) :- free(1).

subject_word(W) :- clause_subject(W).
subject_word(W) :- controlled(W).
subject_word(W) :- parsed_subject(_, W), not mention(W, _), not tag(W, det), not object_like(W).

% A word has its own subject, or its conjunct's, or else the latest one before it.
own_subject(V, S) :- parsed_subject(V, S), subject_word(S), part(V, X), part(S, X).
stated(S, S) :- subject_word(S).
stated(V, S) :- own_subject(V, S), not subject_word(V).
stated(V, S) :-
    dep(H, conj, V), next(C, V), opens(C), verb(V), own_subject(H, S), not own_subject(V, _),
    part(V, X), part(H, X).
% "thanked David for helping"
stated(V, M) :-
    mention(M, _), word(M+1, "for"), dep(_, mark, M+1), next(M+1, V), verb(V), not word(M-1, "for"),
    class(T, reaction), together(T, M).

subject(W, S) :- stated(W, S).
subject(W+1, S) :- subject(W, S), token(W+1), not stated(W+1, _).
% "After helping David, John ..."
subject(W, S) :- S = #min { T : subject_word(T) }, subject_word(S), W = 1..S-1.
