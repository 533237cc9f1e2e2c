% Who gives or helps, and who is given or helped.
% cue(Party, Role, Word, Strength): a word suggests that a party has a role.

side((giver; helper), source).
side((given; being_helped; asker), goal).

% A deed that was not done still shows who would have done it, but less clearly.
force(W, explicit) :- token(W), not negated(W), not enabled(W).
force(W, likely) :- negated(W).
force(W, possible) :- enabled(W), not negated(W).
% In "helped David fix it", the fixing is no favour of David's.
enabled(V) :- subject(V, S), controlled(S), class(S-1, help), V > S.

favour(V, helper, being_helped) :- class(V, help), verb(V), not set_aside(V).
favour(V, giver, given) :- class(V, give), verb(V), not set_aside(V).
favour(V, given, giver) :- class(V, receive), verb(V), not set_aside(V), not for_another(V), not idle_get(V).
cue(X, Role, V, S) :- favour(V, Role, _), agent(V, X), force(V, S).
cue(X, Role, V, S) :- favour(V, _, Role), recipient(V, X), force(V, S), Role != giver.

% "got David a ticket" and "got a ticket for David" are giving; "got lost" is neither.
for_another(V) :- agent(V, X), object(V, Y), X != Y.
for_another(V) :- agent(V, X), verb(V), oblique(V, "for", Y), X != Y.
idle_get(V) :- word(V, "get"), not dep(V, obj, _).
idle_get(V) :- word(V, "get"), together(V, W), class(W, trouble).

cue(X, being_helped, V, likely) :- verb(V), oblique(V, "for", X), not class(V, (ask)), not class(V, serve_under), not class(V, linking).
cue(X, giver, V, likely) :- verb(V), oblique(V, "from", X), not class(V, help), not set_aside(V).
cue(X, helper, N, explicit) :- class(N, aid), owner(N, X), not class(N, possession).
cue(X, helper, W, likely) :- word(W, ("thanks"; "thank")), class(W, idiom), mention(W+2, X), part(W, X).
cue(X, helper, W, likely) :- class(W, generous), said_of(W, X), not verb(W).
cue(X, helper, W, likely) :- class(W, generous), owner(W, X).

% "asked David for a ride", but not "asked David if he needed a ride"
offering(V) :- class(V, ask), class(W, (need; wish)), subject(W, S), class(S, pronoun), class(S-1, whether), V < S.
cue(X, asker, V, likely) :- class(V, ask), agent(V, X), not offering(V).
cue(X, helper, V, likely) :- class(V, ask), recipient(V, X), not offering(V).
cue(X, helper, V, explicit) :- offering(V), agent(V, X).

% Whoever uses or enjoys something has been given it.
cue(X, given, V, likely) :- class(V, use), agent(V, X), not for_another(V).

% By default an agent gives, and a recipient or owner is given.
not_a_deed(V) :- class(V, (use; ask; harm; state; linking; need; wish; trouble; fortune; reaction; serve_under)).
not_a_deed(V) :- set_aside(V).
not_a_deed(V) :- favour(V, given, _).
deed(V, X) :- agent(V, X), not not_a_deed(V), not enabled(V).
affects(V, Y) :- recipient(V, Y).
affects(V, Y) :- verb(V), owner(N, Y), together(V, N).
affects(V, Y) :- verb(V), oblique(V, ("with"; "on"), Y).
cue(X, giver, V, likely) :- deed(V, X), affects(V, Y), other(X, Y).
cue(X, giver, V, likely) :- class(V, harm), agent(V, Y), affects(V, X), other(X, Y).
cue(Y, given, V, possible) :- passive(V), recipient(V, Y), not not_a_deed(V).
cue(X, helper, V, possible) :- deed(V, X), class(V, service).
cue(X, helper, V, faint) :- deed(V, X).

#defined set_aside/1.
