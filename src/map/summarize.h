/*
 * summarize.h
 *	  Bringing the whole map up to date.
 */
#ifndef ZM_SUMMARIZE_H
#define ZM_SUMMARIZE_H

#include "map/page.h"

extern void zm_map_start(Relation rel);
extern ZmMapState zm_map_summarize(Relation rel, bool rebuild,
								   TransactionId horizon,
								   BufferAccessStrategy strategy,
								   uint64 *sealed);
extern const char *zm_map_state_problem(ZmMapState state);
extern const char *zm_map_state_remedy(ZmMapState state);
extern void zm_report_map_state(Relation rel, ZmMapState state, int elevel);

#endif
