% The semantic graph: who is the agent, the recipient or the owner of what.

% said_of(W, X): X is the subject of W, or of the clause that W is in.
said_of(W, X) :- subject(W, S), refers(S, X), part(W, X).
slot_word(Class, W) :- class(W, Class), said_of(W, slot).

agent(V, X) :- verb(V), said_of(V, X), not passive(V).
agent(V, X) :- passive(V), oblique(V, "by", X).

object(V, X) :-
    dep(V, (obj; iobj), W), mention(W, X), not clause_subject(W), not possessive(W), part(V, X),
    together(V, W).
object(V, X) :- verb(V), mention(V+1, X), not clause_subject(V+1), not possessive(V+1), part(V, X).
object(V, Y) :- agent(V, X), other(X, Y), object_pronoun(V+1), mention(W, Y), W < V.
oblique(V, P, X) :-
    preposition(W, P), mention(W, X), not clause_subject(W), not possessive(W), together(V, W),
    part(V, X).
oblique(V, P, Y) :-
    said_of(V, X), other(X, Y), together(V, W), object_pronoun(W), word(W-1, P), tag(W-1, adp),
    mention(M, Y), M < W.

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
