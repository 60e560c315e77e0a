//! The detectors' word lists, which they share.

use crate::phrase_lists;
phrase_lists!(pub in "words/needs/arithmetic.txt");
phrase_lists!(pub in "words/needs/clock.txt");
phrase_lists!(pub in "words/needs/machine.txt");
phrase_lists!(pub in "words/needs/request.txt");
phrase_lists!(pub in "words/needs/world.txt");
