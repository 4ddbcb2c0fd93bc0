/*
 * rewrite.h
 *	  The callback behind VACUUM FULL and CLUSTER, and rewriting in any order.
 */
#ifndef ZM_REWRITE_H
#define ZM_REWRITE_H

#include "am/order.h"

extern void zm_copy_for_cluster(Relation old_table, Relation new_table,
								Relation old_index, bool use_sort,
								TransactionId oldest_xmin,
								TransactionId *xid_cutoff,
								MultiXactId *multi_cutoff, double *num_tuples,
								double *tups_vacuumed,
								double *tups_recently_dead);
extern void zm_rewrite_in_order(Oid relid, ZmOrder *order);

#endif
