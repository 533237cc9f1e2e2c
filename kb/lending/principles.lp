% Background principles.

principle("lender", lends_to, any, the_lender, former).
says("lender", "the one who has the thing, decides on the loan or wants it back is the lender.").

principle("borrower", lends_to, any, the_borrower, latter).
says("borrower", "the one who needs the thing, asks for it or must return it is the borrower.").

principle("comparison", is_better_placed_than, any, well_regarded, former).
principle("comparison", is_better_placed_than, any, ill_regarded, latter).
says("comparison", "of two people compared, the one with means or credit lends, or is lent to.").
