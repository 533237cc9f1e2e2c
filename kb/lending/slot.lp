% What the slot's part says of the slot: that it can spare the thing, or wants it.

refused :- class(V, (lend; borrow)), negated(V), part(V, first).
refused :- class(V, permit), negated(V), part(V, first).
refused :- class(V, refusal), part(V, first).

% Having explains lending, and lacking explains borrowing. It is the other way round when the
% loan fails ("asked to borrow it, but _ had none") and once it is made ("now _ has one").
other_way :- refused, link(cause).
other_way :- unexpected.
other_way :- class(V, reclaim), part(V, first).
other_way :- link(concession).
other_way :- made, joint(W), class(W, result).
other_way :- made, word(W, "now"), slot_part(W).
made :- class(V, (lend; borrow)), form(V, past), part(V, first).
thwarted(W) :- other_way, slot_part(W).

% Coming by a thing is having it; using it is needing it.
set_aside(V) :-
    class(V, (receive; use; service; acquire; spend)), slot_part(V), not for_another(V),
    not class(V, fondness).
plain_means(V, 1) :-
    slot_word(acquire, V), verb(V), not idle_get(V), not intended(V),
    not loan_noun(N) : together(V, N).
intended(V) :- word(V-1, "to"), not class(V-2, acquire), not class(V-2, mislay), token(V).
plain_means(W, 1) :- slot_word(stocked, W), not sought(W).
plain_means(W, -1) :- slot_word(spend, W).
plain_means(V, -1) :- slot_word(use, V), verb(V), not class(V, fondness).
plain_means(V, -1) :- slot_word(mislay, V), not negator(V), not refused.
cue(slot, borrower, V, explicit) :- slot_word(mislay, V), refused.
cue(slot, lender, V, explicit) :- slot_word(fondness, V), refused.

% "because _ was baking a cake", "because _ could walk"
plain_means(V, -1) :-
    agent(V, slot), link(cause), word(B, "be"), next(B, V), not form(V, past),
    not class(V, acquire), not class(V, state), not dealing(V, _, _).
plain_means(V, 1) :- slot_word(can, V), not word(V+1, "to"), not negator(V+1).

% Character and feelings.
cue(slot, lender, W, explicit) :- slot_word(lender_trait, W), not passive(W).
cue(slot, borrower, W, explicit) :- slot_word(borrower_trait, W), not passive(W).
cue(slot, lender, W, explicit) :- slot_word(borrower_trait, W), passive(W), verb(W).
cue(slot, lender, W, explicit) :- slot_word(slighted, W), made, not refused.
cue(slot, borrower, W, explicit) :- slot_word(slighted, W), refused, not link(cause).
cue(slot, borrower, W, explicit) :- slot_word(remorse, W), not refused.
cue(slot, borrower, V, explicit) :- slot_word(harm, V), agent(V, slot).

% "had one" and "had a good saw" are about the thing lent; "had a lawn" need not be.
cue(slot, able, V, likely) :-
    has(V), means(V, 1), said_of(V, slot), together(V, W), class(W, (good; money; the_thing)).
cue(slot, able, V, likely) :- has(V), means(V, 1), said_of(V, slot), word(V, "own").
cue(slot, able, V, likely) :-
    has(V), means(V, 1), said_of(V, slot), together(V, W), word(W, Lemma), tag(W, noun),
    word(N, Lemma), part(N, first).

% A bare "had a ..." is too often a reason to borrow, so a lender needs a likely cue.
quality(the_lender) :- slot_balance(N), weight(likely, Least), N >= Least.
quality(the_lender) :- source(slot), slot_is_clear, judged.
quality(the_borrower) :- goal(slot), slot_is_clear.
