/*
 * groups.h
 *	  Sorting a scan's rows, and whole zones, into groups.
 */
#ifndef ZM_GROUPS_H
#define ZM_GROUPS_H

#include "filter/subject.h"
#include "pushdown/totals.h"
#include "scan/probe.h"

#define ZM_MAX_GROUP_KEYS 8

typedef struct ZmGroupKey
{
	Expr *expr;
	Var *column;
	bool bucketed;	   /* a function of the column, not the column itself */
	ZmSubject subject; /* if bucketed */
	ZmZoneOffset zone;
	ExprState *state;
	const ZmProbe *probe; /* for a filter key; see early_path.c */
} ZmGroupKey;

/* What tells one group's value of a key from another's */
typedef struct ZmKeyPart
{
	uint64 word;
	int64 extra;	  /* a length, a zone offset, or a mark for NULL */
	const char *data; /* bytes that the word does not cover, or NULL */
} ZmKeyPart;

typedef struct ZmGroup
{
	ZmKeyPart *parts;
	Datum *values; /* of the keys */
	bool *nulls;
	int64 rows;
	ZmState states[FLEXIBLE_ARRAY_MEMBER];
} ZmGroup;

#define ZM_RECENT_GROUP_BITS 9

typedef struct ZmRecentGroup
{
	ZmKeyPart part;
	ZmGroup *group;
} ZmRecentGroup;

typedef struct ZmGroups
{
	int nkeys;
	ZmGroupKey *keys;
	int nstates;
	ExprContext *econtext;
	TupleTableSlot *slot;  /* of the table's type, for the keys' expressions */
	MemoryContext context; /* of the groups and their states */
	List *all;			   /* in the order of their first rows */
	struct zm_group_hash *table;
	ZmRecentGroup *recent;
	ZmKeyPart *parts;	 /* of a page's rows */
	const char **stored; /* and where their values are */
} ZmGroups;

extern bool zm_group_key_parse(ZmCompiler *compiler, Expr *expr,
							   ZmGroupKey *key);
extern bool zm_groups_fit_in_memory(double groups, const PathTarget *target);
extern void zm_groups_reset(ZmGroups *groups);
extern void zm_groups_assign_rows(ZmGroups *groups, ZmInput *input);
extern bool zm_groups_has_one_in_zone(ZmGroups *groups, ZmReader *reader,
									  ZmZone zone);
extern ZmGroup *zm_group_of_zone(ZmGroups *groups, ZmReader *reader,
								 ZmZone zone);

#endif
