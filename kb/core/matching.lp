% Matches a domain's principles against the sentence.
% principle(Name, Relation, Link, Quality, Who) reads: if relation(X, Relation, Y) holds, the slot's
% part is linked by Link and the slot has Quality, then the slot is X (former) or Y (latter).

linked(any).
linked(Link) :- link(Link).
linked(no_cause) :- not link(cause).
linked(no_sequel) :- not link(sequel).

fits(Name, X, Relation, Y, Quality, Who) :-
    principle(Name, Relation, Link, Quality, Who), relation(X, Relation, Y), linked(Link),
    quality(Quality).
match(Name, X, X, Relation, Y, Quality) :- fits(Name, X, Relation, Y, Quality, former).
match(Name, Y, X, Relation, Y, Quality) :- fits(Name, X, Relation, Y, Quality, latter).
wording(Name, Text) :- match(Name, _, _, _, _, _), says(Name, Text).

#show relation/3. #show quality/1. #show match/6. #show wording/2.
