% The step that a model supplies in kb-blend: which role the slot's clause describes.
% ask(X, Wording, Y) has the model read the clause after the sentence "X Wording Y". The rules are
% then run again with judged(Wording, Points): above zero it took the slot for X, and below for Y.

question("was helped by", being_helped, helper).
ask(Y, "was helped by", X) :- helps(X, Y), named(first), named(second).

judged :- judged(_, _).
model_cue(Role, Points) :- judged(Wording, Points), question(Wording, Role, _), Points > 0.
model_cue(Role, -Points) :- judged(Wording, Points), question(Wording, _, Role), Points < 0.
role(slot, Role, model) :- model_cue(Role, _), side(Role, Side), on_side(slot, Side).

% Beside the model's cue, all the words count as one likely cue at most: more of them, or stronger
% ones, are right no more often.
word_sum(N) :- N = #sum { P, W : pull(slot, W, P) }.
counted(N) :- word_sum(N), not judged.
counted(N) :- word_sum(N), judged, weight(likely, Most), |N| <= Most.
counted(Most * N / |N|) :- word_sum(N), judged, weight(likely, Most), |N| > Most.
cue_sum(slot, Words + Model) :-
    counted(Words),
    Model = #sum { Sign * P, Role : model_cue(Role, P), side(Role, Side), sign(Side, Sign) }.

% What an answer weighs against the model's margin.
evidence(|N|) :- judged, cue_sum(slot, N).
evidence(N) :- not judged, weight(likely, N).

% slot_clause(Link, First, Last): the places of its connective, its first word and its last.
leads_in(W) :- slot_part(W), not slot_part(W-1), joint(W).
leads_in(W) :- slot_part(W), not slot_part(W-1), class(W, pause).
slot_clause(Link, First, Last) :-
    Link = #min { W : slot_part(W); W : joint(W) },
    First = #min { W : slot_part(W), not leads_in(W) }, Last = #max { W : slot_part(W) },
    slot_part(_).

#defined helps/2. #defined judged/2.
#show ask/3. #show model_cue/2. #show evidence/1. #show slot_clause/3.
