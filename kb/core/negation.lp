% A word is negated by an odd number of negators before it in its clause.

negator(W) :- class(W, negator).
negator(W) :- class(W, refrain), word(W+1, "to").
negator(W) :- class(W, refrain), verb(W+1), not form(W+1, finite), not form(W+1, past).

negates(N, W) :- negator(N), together(N, W).
% "thanks people less", "received nothing"
negates(N, W) :- class(N, (lesser; nothing)), together(W, N).
negates(N, N-1) :- word(N, "no"), verb(N-1).

negated(W) :- negates(_, W), Count = #count { N : negates(N, W) }, Count \ 2 = 1.

#show negated/1.
