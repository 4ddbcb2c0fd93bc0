/*
 * trace.h
 *	  Following a column down a running plan to the ZoneScans that supply it.
 */
#ifndef ZM_TRACE_H
#define ZM_TRACE_H

#include "scan/scan.h"

/* Which of the doubtful nodes may be crossed */
#define ZM_CROSS_CACHES 0x01
#define ZM_CROSS_GATHER 0x02

typedef struct ZmSource
{
	ZmScanState *scan;
	AttrNumber attnum;
	Oid type;
	bool beyond_gather;
} ZmSource;

extern bool zm_may_have_side_effects(List *exprs);
extern List *zm_trace_expression(PlanState *node, Expr *expr, int cross,
								 int scan_option);

#endif
