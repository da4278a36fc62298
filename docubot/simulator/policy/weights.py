"""Every number that steers the policy."""

# Choosing: what a word of the message adds to a tool that explains it.
IN_NAME = 3
IN_DESCRIPTION = 2
IN_ARGUMENT = 1
AS_SPELT = 1  # more, if the name has it in the same form: "books" asks for a list

# Filling: the evidence that a value belongs to an argument.
EXAMPLE = 5  # the argument's schema lists it, or its description shows it
NAME_BESIDE = 4  # the argument's name stands next to it
DESCRIPTION_BESIDE = 3  # a word of the argument's description does
PREPOSITION = 2  # "from" for an origin, "to" for a destination, "in" for a place
SHAPE = 1  # it is a date, a time or a delimited text, and the argument takes one
WHOLE_TEXT = 10  # a colon or "saying" introduces it

# How far to go.
LEFT_FOR_THE_RESULT = 2  # words that a look-up may leave for its result to explain
LONGEST_GUESS = 3  # words in a value that has no quotes, capitals or digits
LONGEST_PHRASE = 6  # words in a title or a search that has no quotes
LONGEST_MESSAGE = 600  # characters; a longer one is declined
MOST_PARTS = 4  # requests in one message
MOST_LOOKUPS = 10  # items of a list that are looked up one by one
REMEMBERED = 6  # exchanges, the current one included
