% The slot's higher-level roles, which the principles speak of.

slot_thanks :- cue(slot, thanker, _, _), goal(slot).
slot_thanked :- cue(slot, being_thanked, _, decisive), source(slot).

% After "so" or "and", a gift answers the favour instead of being the favour.
in_return :-
    link(sequel), joint(W), class(W, (result; addition)), not slot_word(obliging, _), not unthanked,
    not perfect(V) : slot_part(V).
gives_back :-
    in_return, deed(V, slot), class(V, (give; service; help)), not slot_thanked, not glad_to_help.
gets_back :-
    in_return, cue(slot, (given; being_helped), _, (explicit; likely)), not slot_word(use, _),
    not slot_thanks, not slot_word(repay, _).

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

% "deserved thanks", "wanted thanks", "would be grateful", "was never grateful"
quality(deserving) :- slot_thanked, slot_word(merit, _).
quality(seeking_thanks) :- slot_thanked, slot_word((wish; fondness), _).
slot_withholds :- thanks_role(slot, thanker, W), withheld(W).
foreseen :- thanks_role(slot, thanker, W), together(V, W), word(V, ("would"; "will")).
quality(deserving) :- slot_thanks, foreseen, not slot_withholds.
quality(grateful) :- slot_thanks, not slot_withholds, not foreseen.
quality(ungrateful) :- slot_thanks, slot_withholds.
