% Who gives or helps, and who is given or helped, where a word of the lexicon says so.
% cue(Party, Role, Word, Strength): a word suggests that a party has a role.

side((giver; helper), source).
side((given; being_helped; asker), goal).

favour(V, helper, being_helped) :- class(V, help), verb(V), not set_aside(V).
favour(V, giver, given) :- class(V, give), verb(V), not set_aside(V).
favour(V, given, giver) :-
    class(V, receive), verb(V), not set_aside(V), not for_another(V), not idle_get(V).
cue(X, Role, V, S) :- favour(V, Role, _), agent(V, X), force(V, S).
cue(X, Role, V, S) :- favour(V, _, Role), recipient(V, X), force(V, S), Role != giver.

% "got David a ticket" is giving; "got lost" is neither; "got the box down" may be either.
for_another(V) :- agent(V, X), recipient(V, Y), X != Y, not class(V, fondness).
for_another(V) :- agent(V, X), oblique(V, "for", Y), X != Y.
idle_get(V) :- word(V, "get"), not dep(V, obj, _), not word(V+1, "much"), not word(V+1, "more").
idle_get(V) :- word(V, "get"), together(V, W), class(W, trouble).
vague(V) :-
    word(V, "get"), part(V, first), not oblique(V, "from", _), not class(N, aid) : together(V, N).

% In "helped David fix it", the fixing is no favour of David's.
enabled(V) :- subject(V, S), controlled(S), class(S-1, help), V > S.
% "did not have to pay"
spared(V) :- negated(V), word(V-1, "to"), word(V-2, ("have"; "need")).

% A favour that was not done still shows who would have done it, but less clearly.
force(V, explicit) :- favour(V, _, _), not negated(V), not enabled(V), not guessed(V), not vague(V).
force(V, likely) :- guessed(V), not enabled(V).
force(V, likely) :- negated(V), not spared(V), not class(V-2, can).
force(V, possible) :- negated(V), class(V-2, can).
force(V, possible) :- enabled(V), not negated(V).
force(V, possible) :- vague(V).

% "for David", "from David", "David's help", "help from David", "thanks to David", "was kind"
cue(X, being_helped, V, likely) :-
    verb(V), oblique(V, "for", X), not class(V, ask), not class(V, serve_under),
    not class(V, linking).
cue(X, giver, V, likely) :- verb(V), oblique(V, "from", X), not class(V, help), not set_aside(V).
cue(X, helper, N, explicit) :- class(N, aid), owner(N, X), not class(N, possession).
cue(X, helper, N, explicit) :- class(N, aid), word(N+1, "from"), mention(N+2, X), part(N, X).
cue(X, helper, W, likely) :-
    word(W, ("thanks"; "thank")), class(W, idiom), mention(W+2, X), part(W, X), not set_aside(W).
cue(X, helper, W, likely) :-
    class(W, generous), said_of(W, X), not verb(W), not plain_means(W, -1), not sought(W).
cue(X, helper, W, likely) :- class(W, generous), owner(W, X).

% "asked David for a ride", but not "asked David if he needed a ride"
offering(V) :-
    class(V, ask), class(W, (need; wish)), subject(W, S), class(S, pronoun), class(S-1, whether),
    V < S.
cue(X, asker, V, likely) :- class(V, ask), agent(V, X), not offering(V).
cue(X, helper, V, likely) :- class(V, ask), recipient(V, X), not offering(V).
cue(X, helper, V, explicit) :- offering(V), agent(V, X).

% Whoever uses or enjoys something has been given it.
cue(X, given, V, likely) :-
    class(V, use), agent(V, X), not for_another(V), not set_aside(V), not class(V-1, can).

#defined set_aside/1.
