% Weighs the cues. Each party leans to being the source of a favour or its goal, and what is
% known of one candidate gives the other the opposite side.

weight(faint, 1; possible, 3; likely, 9; explicit, 27; decisive, 243).
sign(source, 1; goal, -1).

pull(X, W, Sign * Weight) :- cue(X, Role, W, Strength), side(Role, Side), sign(Side, Sign), weight(Strength, Weight).

balance(N) :- N = #sum { P, W, first : pull(first, W, P); -P, W, second : pull(second, W, P) }.
source(first) :- balance(N), N > 0.
source(second) :- balance(N), N < 0.
goal(Y) :- source(X), other(X, Y).

slot_balance(N) :- N = #sum { P, W : pull(slot, W, P) }.
source(slot) :- slot_balance(N), N > 0.
goal(slot) :- slot_balance(N), N < 0.

% The roles to report: those on the side that won.
on_side(X, source) :- source(X).
on_side(X, goal) :- goal(X).
clear_cue(X) :- cue(X, Role, _, Strength), Strength != faint, side(Role, Side), on_side(X, Side).
role(X, Role, W) :- cue(X, Role, W, Strength), Strength != faint, side(Role, Side), on_side(X, Side), not compared.
role(X, Role, W) :- cue(X, Role, W, faint), side(Role, Side), on_side(X, Side), not clear_cue(X), not compared.

#defined compared/0.
#show role/3.
