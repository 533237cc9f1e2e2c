% The semantic graph: who is the agent, the recipient or the owner of what.

% Subjects, by the parse or, where it fails, by a finite verb straight after a party.
parsed_subject(V, S) :- dep(V, (nsubj; nsubj_pass; expl), S), S < V, not possessive(S).
governed(W) :- tag(W-1, adp), not class(W-1, also_preposition), not class(W-1, time), token(W).
controlled(W) :- mention(W, _), class(W-1, bare_control), not possessive(W), next(W, V), verb(V).
controlled(W) :- mention(W, _), class(W-1, control), word(W+1, "to"), next(W+1, V), verb(V).
controlled(W) :- mention(W, slot), class(W-1, causative), not possessive(W).
clause_subject(W) :- mention(W, _), parsed_subject(_, W), not controlled(W), not object_like(W), not governed(W).
clause_subject(W) :- mention(W, _), next(W, V), form(V, finite), not object_like(W), not governed(W), not controlled(W), not possessive(W).
clause_subject(W) :- mention(W, _), class(W-1, (cause; result; stop; concession)), not class(W-1, also_preposition), not possessive(W).
clause_subject(1) :- mention(1, _), not possessive(1).
object_like(W) :- mention(W, _), verb(W-1), class(W+1, determiner).
object_like(W) :- mention(W, _), word(W+1, "thank"), word(W+2, "you").
subject_word(W) :- clause_subject(W).
subject_word(W) :- controlled(W).
subject_word(W) :- parsed_subject(_, W), not mention(W, _), not tag(W, det), not stray(W).
stray(W) :- class(W, pronoun), verb(W-1), class(W+1, determiner).
stray(W) :- word(W+1, "thank"), word(W+2, "you").

% subject(W, S): a word has its own subject, or its conjunct's, or the latest one before it.
own_subject(V, S) :- parsed_subject(V, S), subject_word(S), part(V, X), part(S, X).
given_subject(V, S) :- own_subject(V, S), not subject_word(V).
given_subject(V, S) :- dep(H, conj, V), next(C, V), opens(C), verb(V), own_subject(H, S), not own_subject(V, _), part(V, X), part(H, X).
given_subject(S, S) :- subject_word(S).
% "thanked David for helping"
given_subject(V, M) :- mention(M, _), word(M+1, "for"), next(M+1, V), verb(V), not word(M-1, "for"), dep(_, mark, M+1), class(T, reaction), together(T, M).
subject(W, S) :- given_subject(W, S).
subject(W+1, S) :- subject(W, S), token(W+1), not given_subject(W+1, _).
% "After helping David, John ..."
subject(W, S) :- S = #min { T : subject_word(T) }, subject_word(S), W = 1..S-1.

% A pronoun subject continues the last party that was a subject; a pronoun object is the other.
reported(W) :- mention(W, X), candidate(X), class(W-1, cognition).
reported(W) :- mention(W, X), candidate(X), class(W-2, cognition), word(W-1, "that").
lead(W, X) :- mention(W, X), new_lead(W).
lead(W, X) :- mention(W, X), possessive(W), opens(W).
new_lead(W) :- mention(W, _), subject_word(W), not reported(W).
lead(W+1, X) :- lead(W, X), token(W+1), not new_lead(W+1).
relative_refers(W, X) :- class(W, relative), word(W, ("who"; "whose")), mention(W-1, X).
relative_refers(W, X) :- class(W, relative), word(W, ("who"; "whose")), class(W-1, pause), mention(W-2, X).
refers(W, X) :- mention(W, X).
refers(W, X) :- relative_refers(W, X).
refers(W, slot) :- word(W, "who"), word(W-1, ("one"; "person")), slot_part(W).
refers(W, X) :- class(W, pronoun), subject_word(W), lead(W, X), part(W, X), not new_clause_of_slot(W).
new_clause_of_slot(W) :- slot_part(W), connective(W-1), not class(W-1, cause).
guessed(W) :- subject(W, S), class(S, pronoun).
% What befalls David's car or family is said of David.
refers(W, X) :- owner(W, X), subject_word(W).
object_pronoun(W) :- class(W, pronoun), not subject_word(W), not possessive(W).

said_of(W, X) :- subject(W, S), refers(S, X), part(W, X).
agent(V, X) :- verb(V), said_of(V, X), not passive(V).
agent(V, X) :- passive(V), oblique(V, "by", X).

object(V, X) :- dep(V, (obj; iobj), W), mention(W, X), not clause_subject(W), not possessive(W), part(V, X), together(V, W).
object(V, X) :- verb(V), mention(V+1, X), not clause_subject(V+1), not possessive(V+1), part(V, X).
object(V, Y) :- agent(V, X), other(X, Y), object_pronoun(V+1), mention(W, Y), W < V.
oblique(V, P, X) :- preposition(W, P), mention(W, X), not clause_subject(W), not possessive(W), together(V, W), part(V, X).
oblique(V, P, Y) :- said_of(V, X), other(X, Y), together(V, W), object_pronoun(W), word(W-1, P), tag(W-1, adp), mention(M, Y), M < W.

recipient(V, X) :- object(V, X).
recipient(V, X) :- verb(V), oblique(V, "to", X).
recipient(V, X) :- passive(V), said_of(V, X).

owner(N, X) :- dep(N, nmod_poss, W), mention(W, X), possessive(W), part(N, X).
owner(W+2, X) :- mention(W, X), possessive(W), tag(W+2, noun), part(W, X).
owner(W-2, X) :- mention(W, X), word(W-1, "of"), tag(W-2, noun), part(W, X).

% Two candidates deal with each other when one clause has them both.
deals_with(X, Y) :- agent(V, X), recipient(V, Y), other(X, Y).
deals_with(X, Y) :- about(W, X), mention(W, Y), other(X, Y).
deals_with(X, Y) :- said_of(V, X), oblique(V, _, Y), other(X, Y), not excepting(C) : clause(V, C).

% Candidates are taken for people if they are names, or if both take part as people do.
people :- named(first), named(second).
people :- deals_with(_, _).
people :- said_of(_, first), said_of(_, second).

#show agent/2. #show recipient/2. #show owner/2.
