/*
 * topn.h
 *	  ZoneTopN: a bounded Sort's Nth best key, sent to the scans below it.
 */
#ifndef ZM_TOPN_H
#define ZM_TOPN_H

#include "nodes/execnodes.h"

#include "filter/cutoff.h"

extern bool zm_cutoff_for_order(Oid sort_operator, Oid collation,
								ZmCutoff *cutoff);
extern bool zm_top_n_fits_in_memory(double n);
extern void zm_sort_add_cutoff(SortState *sort);

#endif
