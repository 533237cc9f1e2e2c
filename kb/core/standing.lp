% Each party's standing, from the good and bad words about it.
% worth(W, N): how good or bad a word is. A domain's stake(W, N) overrides the general classes.
ill(W) :- class(W, (trouble; need; harm; vice)).
well(W) :- class(W, (help; give; generous; virtue; fortune; means; plenty)), not ill(W).
well(W) :- favour(W, given, _).
well(W) :- has(W), not class(V, good) : together(W, V).
well(W) :- class(W, service), agent(W, _).
bad_word(W) :- ill(W), not remedied(W), not negator(W).
bad_word(W) :- class(W, bad), not well(W), not remedied(W), not negator(W), not stake(W, _).
good_word(W) :- well(W).
good_word(W) :- class(W, good), not ill(W), not class(W, neutral), not tag(W, adp).

% Bad outweighs good in one clause: "bad manners", "a hard time winning".
soured(W) :- bad_word(B), together(B, W).
soured(W) :- bad_word(B), together(W, B), not aside(B).
% What follows a preposition is mostly circumstance: "was fine in the crash".
aside(W) :- tag(P, adp), together(P, W), not opens(P).

general_worth(W, -1) :- bad_word(W), aside(W).
general_worth(W, -2) :- bad_word(W), not aside(W).
general_worth(W, 1) :- good_word(W), not soured(W), aside(W).
general_worth(W, 2) :- good_word(W), not soured(W), not aside(W).
worth(W, N) :- stake(W, N).
worth(W, N) :- general_worth(W, N), not stake(W, _), not set_aside(W), not negator(W).

merit(X, W, N) :- worth(W, N), about(W, X), not negated(W).
merit(X, W, -N) :- worth(W, N), about(W, X), negated(W).
% With nothing else to go by, to have done is better than not to have.
merit(X, W, -1) :- negator(W), about(W, X), not worth(V, _) : negates(W, V).
merit(X, W, -1) :- excepting(W), about(W, X), not negator(W).

standing(X, N) :- N = #sum { M, W : merit(X, W, M) }, X = (first; second; slot).
above(X, Y) :- standing(X, M), standing(Y, N), other(X, Y), M > N.

% "..., although _ was rude" points the other way.
expects(1) :- not link(concession), not unexpected.
expects(-1) :- not expects(1).
unexpected :- joint(W), class(W, contrast), not word(W, "while").
quality(well_regarded) :- standing(slot, N), expects(Sign), N * Sign > 0.
quality(ill_regarded) :- standing(slot, N), expects(Sign), N * Sign < 0.

role(X, good, W) :- compared, merit(X, W, N), N > 0.
role(X, bad, W) :- compared, merit(X, W, N), N < 0.

#defined stake/2.
