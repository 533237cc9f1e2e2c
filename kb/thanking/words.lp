% Words of thanks, and which way each points.

thanks_word(W) :- class(W, (thanks; no_thanks)).
% "gave thanks to David", unlike "passed thanks to David"
thanks_word(W) :- class(W, idiom), word(W, ("thanks"; "thank")), class(V, express), together(V, W).
repeated(W) :- thanks_word(W), thanks_word(V), together(V, W).

% "did not thank" and "was ungrateful", but not "could not thank David enough"
withheld(W) :- thanks_word(W), negated(W), not class(W, no_thanks), not class(W-2, can).
withheld(W) :- class(W, no_thanks), not negated(W).

% "was grateful" and "thanked" are predicates; "a thank-you" and "a grateful smile" are things.
determined(W) :- thanks_word(W), tag(W-1, (det; adj)).
determined(W) :- thanks_word(W), class(W-1, await_thanks), not form(W, past).
determined(W) :- thanks_word(W), word(W-1, "more"), word(W+1, "you").
predicative(W) :- thanks_word(W), tag(W, adj), not tag(W+1, noun).
predicative(W) :- thanks_word(W), tag(W, adv).
predicative(W) :- thanks_word(W), verb(W), not determined(W).

% "was thanked", "received a thank-you" and "was sent thanks" turn the roles round.
inverted(W) :- thanks_word(W), passive(W), not class(W, in_debt).
inverted(W) :- awaited(W), not repeated(W).
awaited(W) :-
    thanks_word(W), class(V, await_thanks), verb(V), together(V, W), not for_another(V),
    not predicative(W), not sent_on(V, W).
awaited(W) :-
    thanks_word(W), class(V, (express; give; service)), passive(V), together(V, W),
    not predicative(W).
% "wanted to send thanks", "accepted it with thanks"
sent_on(V, W) :-
    class(V, await_thanks), together(V, E), together(E, W), class(E, (express; give)), verb(E),
    not passive(E).
sent_on(V, W) :- word(V, "accept"), together(V, P), together(P, W), word(P, "with").

% Giving thanks is no gift, and receiving them no favour.
set_aside(W) :- thanks_word(W).
set_aside(V) :- thanks_word(W), together(V, W), verb(V), not link(cause), slot_part(V).
set_aside(V) :-
    thanks_word(W), together(V, W), class(V, (express; await_thanks)), not predicative(W).
