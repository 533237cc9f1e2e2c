% Clauses, the slot's part of the sentence, and how that part is linked to the rest.
% They follow word order, because parsers often attach a clause to the wrong verb.

connective(W) :-
    class(W, (cause; result; contrast; concession; time; addition; stop; comparison)), not idle(W).
% "so grateful" and "as a gift" join nothing.
idle(W) :- word(W, "so"), tag(W+1, (adj; adv)), not class(W+1, time_adverb), not subject_word(W+2).
idle(W) :- class(W, also_preposition), not subject_word(W+1).

opens(1).
opens(W) :- connective(W).
opens(W) :- class(W, (pause; relative)).
opens(W) :- excepting(W).
opens(W) :- clause_subject(W), not connective(W-1).
opens(W) :- subject_word(W), mention(W, slot), not connective(W-1).

% "not David", "than David", "unlike David", "but not to David"
excepting(W) :- class(W, comparison).
excepting(W) :- word(W, "not"), mention(W+1, _), not tag(W-1, aux), not connective(W-1).
excepting(W) :- word(W, "as"), word(W-2, "as"), mention(W+1, _).

clause(W, W) :- opens(W).
clause(W+1, C) :- clause(W, C), token(W+1), not opens(W+1).
together(A, B) :- clause(A, C), clause(B, C), A < B.

% The slot's part runs from its clause to the next clause that a candidate is the subject of.
slot_part(C) :- mention(W, slot), clause(W, C).
slot_part(W+1) :- slot_part(W), token(W+1), not candidate_clause(W+1).
candidate_clause(C) :- clause_subject(W), mention(W, X), candidate(X), clause(W, C).
% part(W, X): what W says may be said of X. The candidates share the rest of the sentence.
part(W, slot) :- slot_part(W).
part(W, X) :- token(W), not slot_part(W), candidate(X).

% The link is the last connective before the slot, unless a candidate stands in between.
leads_to_slot(W-1) :- mention(W, slot).
leads_to_slot(W-1) :-
    leads_to_slot(W), token(W), not connective(W), not mention(W, first), not mention(W, second).
joint(W) :- leads_to_slot(W), connective(W).

link(cause) :- joint(W), class(W, cause).
link(concession) :- joint(W), class(W, concession).
link(background) :- joint(W), class(W, time).
link(background) :- mention(W, slot), not joint(_), not class(W-1, pause), not class(W-1, control).
link(sequel) :- not link(cause), not link(concession), not link(background).

% about(W, X): a clause is about the first party in it, or else about the same as the one before.
mentions(C, W, X) :- clause(W, C), mention(W, X), part(W, X).
topic(C, X) :- mentions(C, W, X), not mentions(C, V, _) : together(V, W).
unpeopled(C) :- opens(C), not mentions(C, _, _).
topic(C, X) :- unpeopled(C), about(C-1, X), not relative_refers(C, _).
topic(C, X) :- unpeopled(C), relative_refers(C, X).
topic(1, first) :- unpeopled(1).
about(W, X) :- clause(W, C), topic(C, X).

#show link/1.
