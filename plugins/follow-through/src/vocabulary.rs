//! The word lists for replies.

use hookgate_sdk::phrase_lists;

phrase_lists!(pub in "words/reply.txt");
