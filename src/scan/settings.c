/*
 * settings.c
 *	  The zonemap.* settings.
 *
 * Like core's enable_* settings, all but zonemap.debug act when a query is
 * planned.  Parallel workers rely on that to agree with their leader.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "scan/settings.h"

bool zm_enable_scan = true;
int zm_join_filter = ZM_JOIN_FILTER_AUTO;
bool zm_enable_join_minmax = true;
bool zm_enable_topn = true;
bool zm_enable_minmax = true;
bool zm_enable_aggregate = true;
bool zm_enable_map_aggregate = true;
bool zm_debug = false;

static const struct config_enum_entry join_filter_modes[] = {
	{"auto", ZM_JOIN_FILTER_AUTO, false},
	{"force", ZM_JOIN_FILTER_FORCE, false},
	{"off", ZM_JOIN_FILTER_OFF, false},
	{"on", ZM_JOIN_FILTER_AUTO, true},
	{NULL, 0, false},
};

static void
define_switch(const char *name, bool *variable, const char *description)
{
	DefineCustomBoolVariable(name,
							 description,
							 NULL,
							 variable,
							 *variable,
							 PGC_USERSET,
							 GUC_EXPLAIN,
							 NULL,
							 NULL,
							 NULL);
}

/* In name order, or PostgreSQL 15 sorts all of its settings again for each. */
void
zm_settings_init(void)
{
	define_switch("zonemap.debug",
				  &zm_debug,
				  "Reports what each scan makes of its conditions.");
	define_switch("zonemap.enable_aggregate",
				  &zm_enable_aggregate,
				  "Enables the planner's use of ZoneAggregate plans.");
	define_switch("zonemap.enable_join_minmax",
				  &zm_enable_join_minmax,
				  "Lets join filters skip extents as well as rows.");
	define_switch("zonemap.enable_map_aggregate",
				  &zm_enable_map_aggregate,
				  "Lets aggregates take their figures from exact map entries.");
	define_switch("zonemap.enable_minmax",
				  &zm_enable_minmax,
				  "Lets min() and max() visit extents best first.");
	define_switch("zonemap.enable_scan",
				  &zm_enable_scan,
				  "Enables the planner's use of ZoneScan plans.");
	define_switch("zonemap.enable_topn",
				  &zm_enable_topn,
				  "Lets ORDER BY with LIMIT visit extents best first.");

	DefineCustomEnumVariable("zonemap.join_filter",
							 "Sets when hash joins push a filter into their probe scan.",
							 "With \"auto\", a filter that removes too little switches itself off.",
							 &zm_join_filter,
							 zm_join_filter,
							 join_filter_modes,
							 PGC_USERSET,
							 GUC_EXPLAIN,
							 NULL,
							 NULL,
							 NULL);
	MarkGUCPrefixReserved("zonemap");
}
