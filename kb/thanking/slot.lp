% Cues to the slot's side, besides words of thanks and those of the core.

% "said it was no trouble", "owed a lot", "did not have to pay", "passed"
cue(slot, being_thanked, W, explicit) :-
    class(W, obliging), slot_part(W), not slot_word(fortune, _).
cue(slot, given, W, explicit) :- slot_word(repay, W), not passive(W).
cue(slot, giver, W, explicit) :- slot_word(repay, W), passive(W).
cue(slot, given, V, likely) :- spared(V), agent(V, slot).
cue(slot, given, W, likely) :- slot_word(fortune, W), not for_another(W), not acts_on_other(W).

% Manners explain why someone thanks, or does not.
side(well_or_ill_mannered, goal).
cue(slot, well_or_ill_mannered, W, explicit) :- slot_word(manners, W).

% When thanks are withheld, one is hurt and the other sorry.
unthanked :- thanks_role(X, _, W), candidate(X), withheld(W).
side(slighted, source).
side(sorry, goal).
cue(slot, slighted, W, explicit) :- unthanked, slot_word(slighted, W), not link(cause).
cue(slot, sorry, W, explicit) :- unthanked, slot_word(remorse, W).
cue(slot, sorry, W, explicit) :- unthanked, slot_word(slighted, W), link(cause).
cue(slot, sorry, W, explicit) :-
    unthanked, slot_word(refrain, W), not favour(V, _, _) : together(W, V).
thwarted(W) :- unthanked, slot_word((need; wish), W), not word(W+1, "to").

% "because _ had not brought one", against "because _ did not complain"
cue(slot, in_need, V, possible) :-
    deed(V, slot), negated(V), class(V, service), not word(V, "tell"), not unthanked.
cue(slot, helper, V, possible) :- slot_word(bad, V), agent(V, slot), negated(V), not unthanked.

% With no better cue, praise goes to the one who is thanked.
cue(slot, helper, W, faint) :- slot_word(good, W), not negated(W), not class(W, fortune).
cue(slot, helper, W, possible) :-
    slot_word(good, W), described_as(W+1), not negated(W), not class(W+1, dependant).
cue(slot, helper, W, possible) :- slot_word(help, W), not verb(W), not class(W, aid).
cue(slot, in_trouble, W, faint) :-
    slot_word(bad, W), not negated(W), not unthanked, not deed(V, slot) : together(V, W).
