// The host's stand-in, for unit tests: compile them natively with the guard and the .c files of
// this folder, and call the hooks. It starts empty, in a known and attended run.
#ifndef HOOKGATE_TESTING_H
#define HOOKGATE_TESTING_H

#include "hookgate.h"

// Starts again with an empty host.
void hg_test_reset(void);
// Sets the user's settings, a JSON object. Returns the error that would refuse them at load.
const char *hg_test_settings(const char *json);
void hg_test_field(const char *name, const char *value);
void hg_test_condition(const char *name, bool holds);
void hg_test_time(uint64_t time);
void hg_test_attempt(uint32_t attempt);
// Publishes another guard's fact.
void hg_test_fact(const char *name, const char *json);
// These add to this run's ledger.
void hg_test_prompt(const char *text, const char *role);
void hg_test_call(hg_tool_call facts, const char *status);
void hg_test_sighting(const char *kind, const char *value, const char *origin);
// What the guard has reported.
hg_findings hg_test_findings(void);
// The arguments that the guard last gave the call.
const char *hg_test_changed_arguments(void);
// What the guard has told the model.
hg_strings hg_test_model_notes(void);

#endif
