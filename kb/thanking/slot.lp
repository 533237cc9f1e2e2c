% What the slot's part says of the slot: the higher-level roles of the paper.

slot_thanks :- cue(slot, thanker, _, _), goal(slot).
slot_thanked :- cue(slot, being_thanked, _, decisive), source(slot).
slot_word(Class, W) :- class(W, Class), said_of(W, slot).

cue(slot, being_thanked, W, explicit) :- class(W, obliging), slot_part(W), not slot_word(fortune, _).
cue(slot, given, W, explicit) :- slot_word(repay, W), not passive(W).
cue(slot, giver, W, explicit) :- slot_word(repay, W), passive(W).
cue(slot, given, V, likely) :- spared(V), agent(V, slot).
cue(slot, given, W, likely) :- slot_word((fortune; pleased), W), not for_another(W).
cue(slot, given, W, likely) :- slot_word(good, W), word(V, ("look"; "feel")), next(V, W), not class(W, obliging).
% Manners explain the thanking, unless they are why no thanks are due.
side(well_or_ill_mannered, goal).
cue(slot, well_or_ill_mannered, W, explicit) :- slot_word(manners, W).
% When thanks are withheld, one is hurt and the other sorry.
unthanked :- thanks_role(X, _, W), candidate(X), withheld(W).
side(slighted, source).
side(sorry, goal).
cue(slot, slighted, W, explicit) :- unthanked, slot_word(slighted, W), not link(cause).
cue(slot, sorry, W, explicit) :- unthanked, slot_word(remorse, W).
cue(slot, sorry, W, explicit) :- unthanked, slot_word(slighted, W), link(cause).

cue(slot, sorry, W, explicit) :- unthanked, slot_word(refrain, W), not favour(V, _, _) : together(W, V).
thwarted(W) :- unthanked, slot_word((need; wish), W), not word(W+1, "to").
% "because _ had not brought one", against "because _ did not complain"
cue(slot, in_need, V, possible) :- deed(V, slot), negated(V), class(V, service), not word(V, "tell"), not unthanked.
cue(slot, helper, V, possible) :- slot_word(bad, V), agent(V, slot), negated(V), not unthanked.
% The slot does what the other was thanked for: "for coming, because _ came so far".
cue(slot, helper, V, likely) :- agent(V, slot), not negated(V), word(V, Lemma), word(U, Lemma), deed(U, Y), thanker(X), other(X, Y).
% With no better cue, praise goes to the one who is thanked.
cue(slot, helper, W, faint) :- slot_word(good, W), not negated(W), not cue(slot, given, W, likely).
cue(slot, helper, W, possible) :- slot_word(good, W), described_as(W+1), not negated(W), not class(W+1, dependant).
cue(slot, helper, W, possible) :- slot_word(help, W), not verb(W), not class(W, aid).
cue(slot, in_trouble, W, faint) :- slot_word(bad, W), not negated(W), not unthanked, not deed(V, slot) : together(V, W).

% After "so" or "and", a gift answers the favour instead of being the favour.
in_return :- link(sequel), joint(W), class(W, (result; addition)), not slot_word(obliging, _), not unthanked, not perfect(V) : slot_part(V).
gives_back :- in_return, deed(V, slot), class(V, (give; service; help)), not slot_thanked, not glad_to_help.
gets_back :- in_return, cue(slot, (given; being_helped), _, (explicit; likely)), not slot_word(use, _), not slot_thanks, not slot_word(repay, _).

quality(doing_good) :- slot_thanks.
quality(doing_good) :- gives_back, thanks_between.
quality(receiving_good) :- slot_thanked.
quality(receiving_good) :- gets_back, thanks_between.
returning :- gives_back.
returning :- gets_back.
quality(owing) :- goal(slot), slot_is_clear, not returning.
quality(owing) :- slot_thanks.
quality(being_owed) :- source(slot), slot_is_clear, not returning.
quality(being_owed) :- slot_thanked.

quality(deserving) :- slot_thanked, word(W, "deserve"), slot_part(W).

slot_withholds :- thanks_role(slot, thanker, W), withheld(W).
quality(grateful) :- slot_thanks, not slot_withholds.
quality(ungrateful) :- slot_thanks, slot_withholds.
