/*
 * explain.h
 *	  Telling the user what a ZoneScan does.
 */
#ifndef ZM_EXPLAIN_H
#define ZM_EXPLAIN_H

#include "scan/scan.h"

extern void zm_explain_scan(CustomScanState *node, List *ancestors,
							ExplainState *es);
extern char *zm_explain_expression(Plan *plan, Node *expr, List *ancestors,
								   ExplainState *es, bool qualify);
extern void zm_report_conditions(const ZmScanState *scan);

#endif
