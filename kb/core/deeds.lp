% The default for other verbs: the agent gives, and a recipient or an owner is given.

deed(V, X) :- agent(V, X), not no_deed(V), not enabled(V).
no_deed(V) :-
    class(V, (ask; harm; state; linking; need; wish; trouble; fortune; reaction; serve_under)).
no_deed(V) :- class(V, use), not for_another(V).
no_deed(V) :- favour(V, given, _).
no_deed(V) :- set_aside(V).
no_deed(V) :- negator(V).
% "made a mistake", "took it from David"
no_deed(V) :-
    class(V, light), together(V, W), class(W, (trouble; bad)), W - V < 4, not affects(V, _).
no_deed(V) :- verb(V), together(V, W), word(W, "from"), mention(W+1, _), not possessive(W+1).

affects(V, Y) :- recipient(V, Y).
affects(V, Y) :- verb(V), owner(N, Y), together(V, N).
affects(V, Y) :- class(V, service), oblique(V, ("with"; "on"), Y).
% "checked the essay that David wrote"
affects(V, Y) :- verb(V), together(V, N), tag(N, noun), describes(Y, N).
describes(Y, N) :- mention(N+1, Y), clause_subject(N+1), candidate(Y).
describes(Y, N) :- mention(N+2, Y), clause_subject(N+2), word(N+1, "that"), candidate(Y).

cue(X, giver, V, likely) :- deed(V, X), affects(V, Y), other(X, Y), not class(V, help).
cue(Y, given, V, likely) :- passive(V), recipient(V, Y), class(V, service), not negated(V).
cue(Y, given, V, possible) :- passive(V), recipient(V, Y), not no_deed(V), not class(V, good).
cue(X, helper, V, possible) :- deed(V, X), class(V, service), not negated(V), not affects(V, _).
cue(X, helper, V, faint) :- deed(V, X), not negated(V).
cue(X, giver, W, faint) :- deals_with(X, _), mention(W, X), clause_subject(W).
% Whoever harms another is in their debt.
cue(X, giver, V, likely) :- class(V, harm), agent(V, Y), affects(V, X), other(X, Y).

% The slot acts on a pronoun: "passed him the ball", "wrote it down for her".
selfish(V) :- class(V, (harm; ask; use; need; state; loss; receive; repay)).
selfish(V) :- word(V, "thank").
selfish(V) :- set_aside(V).
acts_on_other(V) :- agent(V, slot), object_pronoun(V+1), not negated(V), not selfish(V).
cue(slot, giver, V, explicit) :- acts_on_other(V), class(V+2, determiner).
cue(slot, giver, V, likely) :- acts_on_other(V).
cue(slot, giver, V, likely) :-
    deed(V, slot), not negated(V), together(V, W), object_pronoun(W), word(W-1, ("for"; "to")).

% A favour more often ends a story than starts it: "John could not, so David climbed up".
no_remedy(V) :- class(V, (use; ask; need; wish; trouble; linking; have)), not word(V, "get").
no_remedy(V) :- favour(V, given, _), not vague(V).
cue(X, helper, V, likely) :-
    mention(W, X), candidate(X), class(W-1, result), next(W, V), agent(V, X), not no_remedy(V),
    not negated(V).
cue(second, helper, W, faint) :- deed(V, second), not negated(V), subject(V, W), mention(W, second).
