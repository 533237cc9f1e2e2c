% Which party a word stands for.

refers(W, X) :- mention(W, X).
% What befalls David's car or family is said of David.
refers(W, X) :- owner(W, X), subject_word(W).

relative_refers(W, X) :- word(W, ("who"; "whose")), mention(W-1, X).
relative_refers(W, X) :- word(W, ("who"; "whose")), class(W-1, pause), mention(W-2, X).
refers(W, X) :- relative_refers(W, X).
refers(W, slot) :- word(W, "who"), word(W-1, ("one"; "person")), slot_part(W).

% The lead is the last party that was a subject, leaving out "knew that David was ...".
reported(W) :- mention(W, X), candidate(X), class(W-1, cognition).
reported(W) :- mention(W, X), candidate(X), class(W-2, cognition), word(W-1, "that").
new_lead(W) :- mention(W, _), subject_word(W), not reported(W).
lead(W, X) :- mention(W, X), new_lead(W).
lead(W, X) :- mention(W, X), possessive(W), opens(W).
lead(W+1, X) :- lead(W, X), token(W+1), not new_lead(W+1).

% A pronoun subject is guessed to be the lead, except in "_ was away while he ...".
after_slot_clause(W) :- slot_part(W), connective(W-1), not class(W-1, cause).
refers(W, X) :-
    class(W, pronoun), subject_word(W), lead(W, X), part(W, X), not after_slot_clause(W).
guessed(W) :- subject(W, S), class(S, pronoun).

% A pronoun object is the other candidate, except in "baked cakes and ate them".
things(W) :- class(W, plural_pronoun), tag(N, noun), form(N, plural), N < W, W - N < 8.
object_pronoun(W) :- class(W, pronoun), not subject_word(W), not possessive(W), not things(W).
