% Weighs the cues. Each party leans to being the source of a favour or its goal, and what is
% known of one candidate gives the other the opposite side.

weight(faint, 1; possible, 3; likely, 9; explicit, 27; decisive, 243).
sign(source, 1; goal, -1).

pull(X, W, Sign * Weight) :-
    cue(X, Role, W, Strength), side(Role, Side), sign(Side, Sign), weight(Strength, Weight).

cue_sum(X, N) :- N = #sum { P, W : pull(X, W, P) }, candidate(X).

balance(N) :- N = #sum { P, W, first : pull(first, W, P); -P, W, second : pull(second, W, P) }.
source(first) :- balance(N), N > 0.
source(second) :- balance(N), N < 0.
goal(Y) :- source(X), other(X, Y).

% The slot's sum is in judging.lp, because a model may add to it.
slot_balance(N) :- cue_sum(slot, N).
source(slot) :- slot_balance(N), N > 0.
goal(slot) :- slot_balance(N), N < 0.
% Faint cues alone are right little more often than chance.
slot_is_clear :- slot_balance(N), weight(possible, Least), |N| >= Least.

% The roles to report: those on the side that won, unless something else has settled the matter.
on_side(X, source) :- source(X).
on_side(X, goal) :- goal(X).
clear_cue(X) :- cue(X, Role, _, Strength), Strength != faint, side(Role, Side), on_side(X, Side).
role(X, Role, W) :-
    cue(X, Role, W, Strength), Strength != faint, side(Role, Side), on_side(X, Side),
    not settled(X).
role(X, Role, W) :-
    cue(X, Role, W, faint), side(Role, Side), on_side(X, Side), not clear_cue(X), not settled(X).
role(X, given, none) :- goal(X), candidate(X), not cue(X, _, _, _), not settled(X).
role(X, giver, none) :- source(X), candidate(X), not cue(X, _, _, _), not settled(X).

settled(X) :- compared, on_side(X, _).

#defined compared/0.
#show role/3. #show cue_sum/2. #show balance/1. #show slot_balance/1.
