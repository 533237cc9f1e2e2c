% Background principles. The first five are Table 2 of the paper.

principle("pattern-1", owes, no_cause, doing_good, former).
says("pattern-1", "whoever owes another goes on to thank them or do them good.").

principle("pattern-2", owes, no_cause, receiving_good, latter).
says("pattern-2", "whoever is owed goes on to receive thanks or some other good.").

principle("pattern-3", does_good_to, cause, grateful, former).
says("pattern-3", "people do good to another because they owe them.").

principle("pattern-4", gives_thanks_to, any, being_owed, latter).
says("pattern-4", "people are thanked because they are owed.").

principle("pattern-5", gives_thanks_to, any, owing, former).
says("pattern-5", "people give thanks because they owe.").

principle("comparison", is_better_placed_than, any, well_regarded, former).
principle("comparison", is_better_placed_than, any, ill_regarded, latter).
says("comparison", "of two people compared, good goes with good and bad with bad.").

principle("judgement", (judges; refuses), cause, (grateful; ungrateful), latter).
principle("judgement", (judges; refuses), cause, receiving_good, former).
says("judgement", "people are judged, and refused favours, by the thanks that they give.").

principle("reward", does_good_to, cause, deserving, latter).
principle("reward", does_good_to, cause, seeking_thanks, former).
says("reward", "people do good to those who have earned it or will value it, or to be thanked.").

principle("sides", owes, no_cause, owing, former).
principle("sides", owes, no_cause, being_owed, latter).
says("sides", "whoever did the favour is owed, and whoever needed it owes.").
