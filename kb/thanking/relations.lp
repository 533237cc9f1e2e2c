% How the candidates stand to each other: Table 3 of the paper, and comparisons.

thanks_vote(X, W) :- thanks_role(X, thanker, W), candidate(X).
thanks_vote(X, W) :- thanks_role(Y, being_thanked, W), other(X, Y).
thanks_between :- thanks_vote(_, _).
settled(X) :- thanks_between, candidate(X).
thanker(X) :- thanks_vote(X, _), other(X, Y), not thanks_vote(Y, _).

% A contrast is read as a favour when the slot is grateful for one.
for_a_favour :- slot_thanks, slot_part(W), class(W, aid), not thanks_between, not link(cause).
for_a_favour :-
    slot_thanks, cue(X, (helper; giver), _, explicit), candidate(X), not thanks_between,
    not link(cause).
for_a_favour :-
    slot_thanks, thanks_role(slot, thanker, W), object_pronoun(W+1), not thanks_between,
    not link(cause).
compared :- contrasted, above(_, _), not for_a_favour.
compared :- thanks_vote(first, _), thanks_vote(second, _), opposed.
relation(X, is_better_placed_than, Y) :- compared, above(X, Y).

stake(W, 8) :- thanks_word(W), not class(W, no_thanks).
stake(W, -8) :- class(W, no_thanks).
% The needy have more to be grateful for.
explains_gratitude :- thanks_role(X, thanker, _), candidate(X), link(cause).
stake(W, 4) :- explains_gratitude, slot_word(need, W).
stake(W, -4) :- explains_gratitude, slot_word(plenty, W).

relation(X, gives_thanks_to, Y) :- thanker(X), other(X, Y), people, not compared.
relation(X, owes, Y) :- relation(X, gives_thanks_to, Y), link(sequel).
% The slot's side then decides the answer, so a model may be asked for it.
helps(Y, X) :- relation(X, gives_thanks_to, Y), not returning.

favour_between :- not thanks_between, not compared, not judging(_), people.
relation(X, owes, Y) :- favour_between, goal(X), source(Y), other(X, Y), not link(cause).
relation(X, does_good_to, Y) :-
    favour_between, source(X), goal(Y), other(X, Y), link(cause), not refuses(X).

% "stopped helping David because ...", "was angry with David because ..."
refuses(X) :- cue(X, (helper; giver), V, _), negated(V), source(X), candidate(X).
judging(X) :-
    class(W, judge), said_of(W, X), candidate(X), link(cause), not thanks_between, not compared,
    not cue(X, _, _, explicit), other(X, Y), mention(M, Y), W < M.
relation(X, judges, Y) :- judging(X), other(X, Y).
relation(X, refuses, Y) :- favour_between, refuses(X), other(X, Y).
