/* Findings on standard output. */
#pragma once

#include "analyze/checks/check.h"
#include "cli/output/rows.h"

/* As csv or json: the columns of the `finding` view. */
bool findings_print_rows(const struct findings *findings, sqlite3 *db,
			 const struct row_options *options, struct error *err);
/* For people: a verdict on each recording, then its findings. */
bool findings_print_verdicts(const struct findings *findings, sqlite3 *db, struct error *err);
const char *verdict_in_words(enum severity worst);
/* Takes the place of OK for a recording with a finding of TEXT_INPUT_CHECK. */
#define PARTIAL_VERDICT "UNKNOWN, text can be only partly checked"
#define TEXT_INPUT_CHECK "text-input"
/* Wraps between words, with later lines indented as far as the label reaches. */
void print_wrapped(const char *label, const char *words);
