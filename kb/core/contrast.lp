% Sentences that set the candidates side by side: "John did, but David did not".

contrasted :- opposed, not deals_with(_, _).

% "but David", "than David", "unlike David"; not "but was glad when David ..."
marks_contrast(W) :- class(W, (contrast; concession)).
marks_contrast(W) :- excepting(W).
joins_again(W, M) :-
    marks_contrast(W), mention(M, _), class(C, (time; cause; result; stop)), connective(C), W < C,
    C < M.
opposed :-
    marks_contrast(W), part(W, first), mention(M, X), candidate(X), W < M, part(M, X),
    not joins_again(W, M).

% "and David did not,", "and not David"
opposed :- negator(W), about(W, second), opens(W+1).
opposed :- negator(W), about(W, second), mention(W+1, _).

% "John had luck and David had none", "John was kind and David was rude"
predicate(X, V) :- mention(M, X), candidate(X), next(M, V), tag(V, (verb; aux)), part(V, X).
described(X) :- own_subject(A, M), tag(A, adj), mention(M, X), part(A, X).
parallel :-
    predicate(first, V), predicate(second, W), word(V, Lemma), word(W, Lemma), Lemma != "be".
parallel :- described(first), described(second).
opposed :- parallel, mention(M, second), clause_subject(M), class(M-1, (addition; pause; stop)).

% "The coach praised John and scolded David"
opposed :-
    class(W, addition), mention(M, first), mention(N, second), M < W, W < N, not lead(N, first),
    not lead(N, second).
