% Who thanks, and who is thanked.

side(thanker, goal).
side(being_thanked, source).

thanks_word(W) :- class(W, (thanks; no_thanks)).
thanks_word(W) :- class(W, idiom), word(W, ("thanks"; "thank")), class(V, express), together(V, W).
withheld(W) :- thanks_word(W), negated(W), not class(W, no_thanks).
withheld(W) :- class(W, no_thanks), not negated(W).

% "was thanked" and "received a thank-you note" turn the roles round.
awaited(W) :- thanks_word(W), class(V, await_thanks), verb(V), together(V, W), not for_another(V), not predicative(W), not sent_on(V, W).
predicative(W) :- thanks_word(W), tag(W, adj), not tag(W+1, noun).
predicative(W) :- thanks_word(W), tag(W, adv).
predicative(W) :- thanks_word(W), verb(W), not determined(W).
determined(W) :- thanks_word(W), tag(W-1, (det; adj)).
determined(W) :- thanks_word(W), class(W-1, await_thanks), not form(W, past).
determined(W) :- thanks_word(W), word(W-1, "more"), word(W+1, "you").
sent_on(V, W) :- class(V, await_thanks), together(V, E), together(E, W), class(E, (express; give)), verb(E), not passive(E).
sent_on(V, W) :- word(V, "accept"), together(V, P), together(P, W), word(P, "with").
awaited(W) :- thanks_word(W), class(V, (express; give)), passive(V), together(V, W).
inverted(W) :- awaited(W), not thanks_word(V) : together(V, W).
inverted(W) :- thanks_word(W), passive(W), not class(W, in_debt).
repeated(W) :- thanks_word(W), thanks_word(V), together(V, W).

thanks_role(X, thanker, W) :- thanks_word(W), said_of(W, X), not inverted(W), not repeated(W), not owner(W, _), not theirs(W).
thanks_role(X, being_thanked, W) :- inverted(W), said_of(W, X), not repeated(W).
thanks_role(X, thanker, W) :- thanks_word(W), owner(W, X).
thanks_role(X, thanker, W) :- thanks_word(W), oblique(W, ("from"; "by"), X), not predicative(W).
thanks_role(X, thanker, W) :- inverted(W), oblique(W, "by", X).
thanks_role(X, being_thanked, W) :- thanks_word(W), object(W, X).
thanks_role(X, being_thanked, W) :- thanks_word(W), not said_of(W, _), oblique(W, ("to"; "for"), X).
thanks_role(X, being_thanked, W) :- thanks_word(W), not said_of(W, _), together(V, W), object(V, X), class(V, (express; give)).
% "the thank-you note that John wrote", "the thanks that John received"
handled(W, V, X) :- thanks_word(W), not predicative(W), not said_of(W, _), not owner(W, _), mention(M, X), subject_word(M), W < M, M - W < 5, next(M, V), verb(V), not connective(C) : C = W..M.
thanks_role(X, thanker, W) :- handled(W, V, X), not class(V, await_thanks).
thanks_role(X, being_thanked, W) :- handled(W, V, X), class(V, await_thanks).
% "was touched by the thank-you note"
theirs(W) :- thanks_word(W), word(B, "by"), together(B, W), not verb(B+1).
thanks_role(X, being_thanked, W) :- theirs(W), said_of(W, X), not owner(W, _).

% Giving thanks is no gift, and receiving them no favour.
set_aside(V) :- thanks_word(W), together(V, W), verb(V), not link(cause), slot_part(V), not thanks_word(V).
set_aside(V) :- thanks_word(W), together(V, W), class(V, (express; await_thanks)), not predicative(W).
set_aside(W) :- thanks_word(W).

cue(slot, Role, W, decisive) :- thanks_role(slot, Role, W), not glad_to_help.
role(X, Role, W) :- thanks_role(X, Role, W), candidate(X).

% "was thankful to be able to help"
glad_to_help :- thanks_role(slot, thanker, W), together(W, V), favour(V, (helper; giver), _), agent(V, slot), word(V-1, "to").
