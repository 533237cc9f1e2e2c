% Who gives or helps, and who is given or helped.
% cue(Party, Role, Word, Strength): a word suggests that a party has a role.

side((giver; helper), source).
side((given; being_helped; asker), goal).

% A deed that was not done still shows who would have done it, but less clearly.
force(W, explicit) :- token(W), not negated(W), not enabled(W), not guessed(W), not vague(W).
force(W, possible) :- vague(W).
% "got the box down" is no receiving.
vague(V) :- word(V, "get"), part(V, first), not oblique(V, "from", _), not class(N, aid) : together(V, N).
force(W, likely) :- guessed(W), not enabled(W).
force(W, likely) :- negated(W), not spared(W).
% "did not have to pay"
spared(V) :- negated(V), word(V-1, "to"), word(V-2, ("have"; "need")).
force(W, possible) :- enabled(W), not negated(W).
% In "helped David fix it", the fixing is no favour of David's.
enabled(V) :- subject(V, S), controlled(S), class(S-1, help), V > S.

favour(V, helper, being_helped) :- class(V, help), verb(V), not set_aside(V).
favour(V, giver, given) :- class(V, give), verb(V), not set_aside(V).
favour(V, given, giver) :- class(V, receive), verb(V), not set_aside(V), not for_another(V), not idle_get(V).
cue(X, Role, V, S) :- favour(V, Role, _), agent(V, X), force(V, S).
cue(X, Role, V, S) :- favour(V, _, Role), recipient(V, X), force(V, S), Role != giver.

% "got David a ticket" and "got a ticket for David" are giving; "got lost" is neither.
for_another(V) :- agent(V, X), recipient(V, Y), X != Y, not class(V, fondness).
for_another(V) :- agent(V, X), verb(V), oblique(V, "for", Y), X != Y.
idle_get(V) :- word(V, "get"), not dep(V, obj, _), not word(V+1, "much"), not word(V+1, "more").
idle_get(V) :- word(V, "get"), together(V, W), class(W, trouble).

cue(X, being_helped, V, likely) :- verb(V), oblique(V, "for", X), not class(V, ask), not class(V, serve_under), not class(V, linking).
cue(X, giver, V, likely) :- verb(V), oblique(V, "from", X), not class(V, help), not set_aside(V).
cue(X, helper, N, explicit) :- class(N, aid), owner(N, X), not class(N, possession).
cue(X, helper, W, likely) :- word(W, ("thanks"; "thank")), class(W, idiom), mention(W+2, X), part(W, X), not set_aside(W).
cue(X, helper, W, likely) :- class(W, generous), said_of(W, X), not verb(W).
cue(X, helper, W, likely) :- class(W, generous), owner(W, X).

% "asked David for a ride", but not "asked David if he needed a ride"
offering(V) :- class(V, ask), class(W, (need; wish)), subject(W, S), class(S, pronoun), class(S-1, whether), V < S.
cue(X, asker, V, likely) :- class(V, ask), agent(V, X), not offering(V).
cue(X, helper, V, likely) :- class(V, ask), recipient(V, X), not offering(V).
cue(X, helper, V, explicit) :- offering(V), agent(V, X).

% Whoever uses or enjoys something has been given it.
cue(X, given, V, likely) :- class(V, use), agent(V, X), not for_another(V), not set_aside(V), not class(V-1, can).

% By default an agent gives, and a recipient or owner is given.
not_a_deed(V) :- class(V, use), not for_another(V).
not_a_deed(V) :- class(V, (ask; harm; state; linking; need; wish; trouble; fortune; reaction; serve_under)).
not_a_deed(V) :- set_aside(V).
not_a_deed(V) :- negator(V).
not_a_deed(V) :- class(V, light), together(V, W), class(W, (trouble; bad)), W - V < 4, not affects(V, _).
not_a_deed(V) :- verb(V), together(V, W), word(W, "from"), mention(W+1, _), not possessive(W+1).
not_a_deed(V) :- favour(V, given, _).
deed(V, X) :- agent(V, X), not not_a_deed(V), not enabled(V).
affects(V, Y) :- recipient(V, Y).
% "checked the essay that David wrote"
affects(V, Y) :- verb(V), together(V, N), tag(N, noun), describes(Y, N).
describes(Y, N) :- mention(N+1, Y), clause_subject(N+1), candidate(Y).
describes(Y, N) :- mention(N+2, Y), clause_subject(N+2), word(N+1, "that"), candidate(Y).
affects(V, Y) :- verb(V), owner(N, Y), together(V, N).
affects(V, Y) :- class(V, service), oblique(V, ("with"; "on"), Y).
cue(X, giver, V, likely) :- deed(V, X), affects(V, Y), other(X, Y), not class(V, help).
cue(slot, giver, V, likely) :- deed(V, slot), not negated(V), together(V, W), object_pronoun(W), word(W-1, ("for"; "to")).
% "passed him the ball"
acts_on_other(V) :- agent(V, slot), object_pronoun(V+1), not negated(V), not selfish(V).
selfish(V) :- class(V, (harm; ask; use; need; state; loss; receive; repay)).
selfish(V) :- set_aside(V).
cue(slot, giver, V, explicit) :- acts_on_other(V), class(V+2, determiner).
cue(slot, giver, V, likely) :- acts_on_other(V).
% "John could not reach it, so David climbed up"
cue(X, helper, V, likely) :- mention(W, X), candidate(X), class(W-1, result), next(W, V), agent(V, X), not idle_answer(V), not negated(V).
idle_answer(V) :- class(V, (use; ask; need; wish; trouble; linking; have)), not word(V, "get").
idle_answer(V) :- favour(V, given, _), not vague(V).
cue(X, giver, V, likely) :- class(V, harm), agent(V, Y), affects(V, X), other(X, Y).
cue(Y, given, V, possible) :- passive(V), recipient(V, Y), not not_a_deed(V), not class(V, good).
cue(Y, given, V, likely) :- passive(V), recipient(V, Y), class(V, service), not negated(V).
cue(X, helper, V, possible) :- deed(V, X), class(V, service), not negated(V), not affects(V, _).
cue(X, helper, V, faint) :- deed(V, X), not negated(V).
cue(X, giver, W, faint) :- deals_with(X, _), mention(W, X), clause_subject(W).

#defined set_aside/1.
