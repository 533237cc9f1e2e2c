% What the slot's part says of the slot: the higher-level roles of the paper.

slot_thanks :- cue(slot, thanker, _, _), goal(slot).
slot_thanked :- cue(slot, being_thanked, _, decisive), source(slot).
slot_word(Class, W) :- class(W, Class), said_of(W, slot).

cue(slot, being_thanked, W, explicit) :- slot_word(obliging, W), not slot_word(fortune, _).
cue(slot, given, W, explicit) :- slot_word(repay, W), not passive(W).
cue(slot, giver, W, explicit) :- slot_word(repay, W), passive(W).
cue(slot, given, W, likely) :- slot_word((fortune; pleased), W), not for_another(W).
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

% After "so" or "and", a gift answers the favour instead of being the favour.
in_return :- link(sequel), joint(W), class(W, (result; addition)), not slot_word(obliging, _), not unthanked, not perfect(V) : slot_part(V).
gives_back :- in_return, deed(V, slot), class(V, (give; service; help)), not slot_thanked, not glad_to_help.
gets_back :- in_return, cue(slot, (given; being_helped), _, explicit), not slot_thanks, not slot_word(repay, _).

quality(doing_good) :- slot_thanks.
quality(doing_good) :- gives_back, thanks_between.
quality(receiving_good) :- slot_thanked.
quality(receiving_good) :- gets_back, thanks_between.
returning :- gives_back.
returning :- gets_back.
quality(owing) :- goal(slot), not returning.
quality(owing) :- slot_thanks.
quality(being_owed) :- source(slot), not returning.
quality(being_owed) :- slot_thanked.

slot_withholds :- thanks_role(slot, thanker, W), withheld(W).
quality(grateful) :- slot_thanks, not slot_withholds.
quality(ungrateful) :- slot_thanks, slot_withholds.
