/*
 * zonemap.c
 *	  Loading the library.
 *
 * That happens when a zonemap table is first opened, which can be in the middle
 * of planning.  Every hook used here still fires for that query.
 */
#include "postgres.h"

#include "fmgr.h"

#include "am/handler.h"
#include "am/index.h"
#include "pushdown/aggregate.h"
#include "pushdown/planner.h"
#include "pushdown/splice.h"
#include "pushdown/weigh.h"
#include "scan/path.h"
#include "scan/scan.h"
#include "scan/settings.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void); /* NOLINT: declared only from 16 on */

void
_PG_init(void)
{
	zm_settings_init();
	zm_routine_init();
	zm_index_init();
	zm_path_init();
	zm_planner_init();
	zm_splice_init();
	RegisterCustomScanMethods(&zm_scan_plan_methods);
	RegisterCustomScanMethods(&zm_aggregate_plan_methods);
	RegisterCustomScanMethods(&zm_weigh_plan_methods);
}
