% The senses of "have". Only some of them are owning.

perfect(V) :- class(V, have), next(V, W), tag(W, (verb; aux)).
perfect(V) :- class(V, have), dep(_, aux, V).
has(V) :- class(V, have), not word(V+1, "to"), not perfect(V), not qualified(V).
plain_means(V, 1) :- has(V).

% What is had speaks for itself: "had a spare", "had trouble".
qualified(V) :-
    class(V, have), together(V, W), class(W, (trouble; need; bad; aid; means; plenty; occasion)),
    not class(W, possession).

% "had a headache", "had an interview"
plain_means(V, -1) :-
    class(V, have), together(V, W), class(W, bad), not class(W, trouble), not class(W, need),
    not perfect(V), not word(V+1, "to").
plain_means(V, -1) :- class(V, have), together(V, W), class(W, occasion), not perfect(V).

% "had a sofa to move", but not "had a sofa to give" or "had the tools to move it"
chore(V) :-
    class(V, have), not perfect(V), tag(V+1, det), not word(V+1, "the"), not word(V+1, "no"),
    N = V+2..V+3, tag(N, noun), word(N+1, "to"), verb(N+2), not class(N+2, help),
    not class(N+2, give).
qualified(V) :- chore(V).
plain_means(V, -1) :- chore(V).

% "had a lovely visit"
enjoys(V) :- class(V, have), together(V, W), class(W, experience), class(W-1, good).
qualified(V) :- enjoys(V).
cue(X, given, V, likely) :- enjoys(V), holds(V, X).
