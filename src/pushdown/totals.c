/*
 * totals.c
 *	  The aggregates that the scan can compute, and their running states.
 *
 * Each ends as the partial state that core's Finalize Aggregate expects, so
 * core computes every final result.  Sums of floats are left out, because they
 * depend on the order of addition.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "libpq/pqformat.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "filter/subject.h"
#include "pushdown/topn.h"
#include "pushdown/totals.h"

/* min and max are told by their sort operator instead. */
const ZmTotalFunction zm_total_functions[] = {
	{F_COUNT_, ZM_COUNT_ROWS},
	{F_COUNT_ANY, ZM_COUNT_VALUES},
	{F_SUM_INT2, ZM_SUM_SMALL},
	{F_SUM_INT4, ZM_SUM_SMALL},
	{F_AVG_INT2, ZM_AVG_SMALL},
	{F_AVG_INT4, ZM_AVG_SMALL},
	{F_SUM_INT8, ZM_SUM_BIG},
	{F_AVG_INT8, ZM_SUM_BIG},
	{F_SUM_NUMERIC, ZM_SUM_DECIMAL},
	{F_AVG_NUMERIC, ZM_SUM_DECIMAL},
};

const int zm_ntotal_functions = lengthof(zm_total_functions);

static bool
parse_extreme(const Aggref *aggref, Expr *arg, ZmTotal *total)
{
	const ZmType *type = zm_type_lookup(exprType((Node *) arg));
	HeapTuple tuple;
	Oid sort_operator;
	Oid transition;

	if (aggref->aggfnoid >= FirstGenbkiObjectId || type == NULL ||
		type->encoding != total->encoding)
		return false;

	tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggref->aggfnoid));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggref->aggfnoid);
	sort_operator = ((Form_pg_aggregate) GETSTRUCT(tuple))->aggsortop;
	transition = ((Form_pg_aggregate) GETSTRUCT(tuple))->aggtransfn;
	ReleaseSysCache(tuple);
	if (!OidIsValid(sort_operator))
		return false;

	total->kind = ZM_EXTREME;
	total->collation = aggref->inputcollid;
	total->ranked = zm_cutoff_for_order(sort_operator,
										total->collation,
										&total->cutoff);
	get_typlenbyval(aggref->aggtranstype, &total->length, &total->byval);
	fmgr_info(transition, &total->choose);
	return true;
}

static Expr *
argument_of(const Aggref *aggref)
{
	return aggref->args != NIL ?
			   linitial_node(TargetEntry, aggref->args)->expr :
			   NULL;
}

/* NULL unless the aggregate's argument is a column */
Var *
zm_total_column(const Aggref *aggref)
{
	return aggref->args != NIL ? zm_column_under_casts(argument_of(aggref)) :
								 NULL;
}

/* Returns false if the scan cannot compute this aggregate. */
bool
zm_total_parse(const Aggref *aggref, ZmTotal *total)
{
	Expr *arg = argument_of(aggref);
	Var *column = zm_total_column(aggref);

	*total = (ZmTotal){.kind = ZM_COUNT_ROWS};
	if (aggref->aggfilter != NULL || aggref->aggdistinct != NIL ||
		aggref->aggorder != NIL || list_length(aggref->args) > 1)
		return false;
	if (aggref->aggfnoid == F_COUNT_ANY && arg != NULL && IsA(arg, Const))
		return !((Const *) arg)->constisnull;
	if (arg != NULL && (column == NULL || column->varattno <= 0))
		return false;

	if (column != NULL)
	{
		const ZmType *type = zm_type_lookup(column->vartype);

		total->attnum = column->varattno;
		total->encoding = type != NULL ? type->encoding : ZM_ENCODING_NONE;
		total->typmod = column->vartypmod;
	}
	for (int i = 0; i < zm_ntotal_functions; i++)
	{
		total->kind = zm_total_functions[i].kind;
		if (zm_total_functions[i].oid == aggref->aggfnoid)
			return true;
	}
	return column != NULL && parse_extreme(aggref, arg, total);
}

/* For the aggregate at this position in a plan node's output */
ZmTotal *
zm_total_create(List *tlist, int output)
{
	const Aggref *aggref =
		castNode(Aggref, list_nth_node(TargetEntry, tlist, output)->expr);
	ZmTotal *total = palloc(sizeof(ZmTotal));

	if (!zm_total_parse(aggref, total))
		elog(ERROR,
			 "aggregate %u is not supported by zonemap",
			 aggref->aggfnoid);
	total->output = output;
	return total;
}

/* Is the extreme's key all that needs keeping? */
static inline bool
key_suffices(const ZmTotal *total)
{
	return total->ranked && zm_encoding_is_reversible(total->encoding);
}

static inline uint64
position_of(BlockNumber block, ZmRow row)
{
	return (uint64) block << 16 | row;
}

static inline bool
is_better(const ZmTotal *total, int64 key, int64 than)
{
	return total->cutoff.descending ? key > than : key < than;
}

/*
 * Equal values can differ, as 2.5 and 2.50 do.  So where keys do not decide,
 * the aggregate's own function does, with its arguments in table order.
 */
static void
offer_value(ZmTotal *total, ZmState *state, ZmState offer,
			MemoryContext context)
{
	bool has_key = total->ranked && !zm_encoding_is_string(total->encoding);
	Datum chosen = offer.value;

	if (state->found && has_key && is_better(total, state->key, offer.key))
		return;
	if (state->found && (!has_key || state->key == offer.key))
	{
		bool later = offer.position > state->position;

		chosen = FunctionCall2Coll(&total->choose,
								   total->collation,
								   later ? state->value : offer.value,
								   later ? offer.value : state->value);
		if (chosen == state->value)
			return;
	}

	if (!total->byval)
	{
		MemoryContext caller = MemoryContextSwitchTo(context);

		/* Stored plain, so that the function returns it and not a copy. */
		chosen = total->length == -1 ?
					 PointerGetDatum(PG_DETOAST_DATUM_COPY(chosen)) :
					 datumCopy(chosen, false, total->length);
		if (state->found)
			pfree(DatumGetPointer(state->value));
		MemoryContextSwitchTo(caller);
	}
	*state = offer;
	state->value = chosen;
}

static void
add_extremes(ZmTotal *total, const ZmInput *input, const ZmRow *rows, int n)
{
	ZmBatch *batch = input->batch;
	bool has_key = total->ranked && !zm_encoding_is_string(total->encoding);

	if (has_key)
		zm_keys_of(total->encoding, batch->stored, n, batch->keys);

	for (int i = 0; i < n; i++)
	{
		ZmState *state = (input->common ? input->common :
										  input->states[rows[i]]) +
						 total->index;
		int64 key = has_key ? batch->keys[i] : 0;

		if (has_key && state->found && is_better(total, state->key, key))
			continue;
		if (key_suffices(total))
			*state = (ZmState){.found = true, .key = key};
		else
			offer_value(total,
						state,
						(ZmState){.found = true,
								  .key = key,
								  .value = zm_batch_datum(batch,
														  total->attnum,
														  batch->stored[i]),
								  .position = position_of(input->block,
														  rows[i])},
						input->state_context);
	}
}

/* Values are counted as the group's rows less its NULLs, which are fewer. */
static void
count_nulls(const ZmTotal *total, const ZmInput *input, const ZmRow *valued,
			int nvalued)
{
	if (input->common != NULL)
	{
		input->common[total->index].nulls += input->nrows - nvalued;
		return;
	}
	for (int i = 0; i < input->nrows; i++)
		input->states[input->rows[i]][total->index].nulls++;
	for (int i = 0; i < nvalued; i++)
		input->states[valued[i]][total->index].nulls--;
}

static void
add_integers(const ZmTotal *total, const ZmInput *input, const ZmRow *rows,
			 int n)
{
	int64 *keys = input->batch->keys;
	ZmState **states = input->states;
	int index = total->index;
	int128 sum = 0;

	zm_keys_of(total->encoding, input->batch->stored, n, keys);
	if (input->common == NULL)
	{
		for (int i = 0; i < n; i++)
			states[rows[i]][index].sum += keys[i];
		return;
	}
	for (int i = 0; i < n; i++)
		sum += keys[i];
	input->common[index].sum += sum;
}

static pg_noinline void
add_decimals(const ZmTotal *total, const ZmInput *input, const ZmRow *rows,
			 int n)
{
	const char **stored = input->batch->stored;
	ZmState *common = input->common;
	ZmState **states = input->states;
	int index = total->index;

	if (common != NULL)
	{
		for (int i = 0; i < n; i++)
			zm_decimal_sum_add_located(&common[index].decimal,
									   stored[i],
									   input->state_context);
		return;
	}
	for (int i = 0; input->scattered && i < n; i++)
		__builtin_prefetch(states[rows[i]][index].decimal.places);
	for (int i = 0; i < n; i++)
		zm_decimal_sum_add_located(&states[rows[i]][index].decimal,
								   stored[i],
								   input->state_context);
}

/* The caller counts the rows.  Detoasts into the current memory context. */
void
zm_total_add_rows(ZmTotal *total, const ZmInput *input)
{
	ZmRow valued[MaxHeapTuplesPerPage];
	int n;

	if (total->kind == ZM_COUNT_ROWS)
		return;
	n = zm_batch_locate_values(input->batch,
							   total->attnum,
							   input->rows,
							   input->nrows,
							   valued);

	if (total->kind == ZM_EXTREME)
		add_extremes(total, input, valued, n);
	else if (n < input->nrows)
		count_nulls(total, input, valued, n);

	if (total->kind == ZM_SUM_DECIMAL)
		add_decimals(total, input, valued, n);
	else if (total->kind > ZM_COUNT_VALUES && total->kind != ZM_EXTREME)
		add_integers(total, input, valued, n);
}

static int64
extreme_key(const ZmTotal *total, const ZmSummary *summary)
{
	ZmRange hull = zm_summary_hull(summary);

	return total->cutoff.descending ? hull.hi : hull.lo;
}

/* Do all values with this key print alike? */
static bool
key_names_one_value(const ZmTotal *total, int64 key)
{
	switch (total->encoding)
	{
		case ZM_ENCODING_FLOAT4:
		case ZM_ENCODING_FLOAT8:
			return key != 0;
		case ZM_ENCODING_NUMERIC:
			return total->typmod >= 0 && zm_key_is_exact(total->encoding, key);
		default:
			return zm_encoding_is_reversible(total->encoding);
	}
}

/* "facts" are those of the aggregate's own column. */
bool
zm_total_can_add_facts(const ZmTotal *total, const ZmFacts *facts)
{
	const ZmSummary *summary = &facts->summary;

	if (!facts->exact || total->kind == ZM_COUNT_ROWS)
		return facts->exact;
	if (!zm_summary_has(summary, ZM_SUMMARY_KNOWN | ZM_SUMMARY_COUNTED))
		return false;
	if (total->kind == ZM_COUNT_VALUES ||
		!zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
		return true;
	if (total->kind != ZM_EXTREME)
		return zm_summary_has(summary, ZM_SUMMARY_SUMMED);
	if (!total->ranked || zm_summary_has(summary, ZM_SUMMARY_LOOSE))
		return false;
	if (total->encoding == ZM_ENCODING_NUMERIC)
		return zm_summary_has(summary,
							  ZM_SUMMARY_SUMMED | ZM_SUMMARY_ONE_SCALE) &&
			   zm_key_is_exact(total->encoding, extreme_key(total, summary));
	return key_names_one_value(total, extreme_key(total, summary));
}

/* The zone starts at "block".  The state grows in "context". */
void
zm_total_add_facts(ZmTotal *total, ZmState *state, const ZmFacts *facts,
				   BlockNumber block, MemoryContext context)
{
	const ZmSummary *summary = &facts->summary;
	ZmState offer = {.found = true, .position = position_of(block, 0)};

	if (total->kind == ZM_COUNT_ROWS)
		return;
	state->nulls += summary->nulls;
	if (!zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
		return;

	if (total->kind != ZM_EXTREME)
	{
		if (total->kind == ZM_SUM_DECIMAL)
			zm_decimal_sum_add_scaled(&state->decimal,
									  summary->sum,
									  summary->scale,
									  context);
		else if (total->kind != ZM_COUNT_VALUES)
			state->sum += summary->sum;
		return;
	}

	offer.key = extreme_key(total, summary);
	if (state->found && is_better(total, state->key, offer.key))
		return;
	offer.value = zm_datum_of_key(total->encoding, offer.key, false);
	if (total->encoding == ZM_ENCODING_NUMERIC)
		offer.value = DirectFunctionCall2(numeric_round,
										  offer.value,
										  Int32GetDatum(summary->scale));
	if (key_suffices(total))
		*state = offer;
	else
		offer_value(total, state, offer, context);
}

/* Tell the scan what a row must beat, where there is only one group. */
void
zm_total_update_cutoff(ZmTotal *total, const ZmState *state)
{
	ZmValue value = {.key = state->key};

	if (!state->found)
		return;
	if (zm_encoding_is_string(total->encoding))
		value = zm_value_of_datum(total->encoding, state->value);
	zm_rank_of_value(&total->cutoff, &value, &total->cutoff.rank);
	total->cutoff.keep_ties = !key_names_one_value(total, state->key);
}

/* As int8_avg_serialize() and numeric_avg_serialize() write their states */
static Datum
serialize_sum(const ZmTotal *total, const ZmState *state, int64 count)
{
	ZmDecimalSum sum = {0};
	StringInfoData buf;

	if (total->kind == ZM_SUM_DECIMAL)
		sum = state->decimal;
	else
		zm_decimal_sum_add_scaled(&sum, state->sum, 0, CurrentMemoryContext);

	/* A NaN or an infinity decides the result, whatever the counts are. */
	pq_begintypsend(&buf);
	pq_sendint64(&buf, count);
	zm_decimal_sum_send(&sum, &buf);
	if (total->kind == ZM_SUM_DECIMAL)
	{
		pq_sendint32(&buf, sum.scale);
		pq_sendint64(&buf, 1);
		pq_sendint64(&buf, sum.nan);
		pq_sendint64(&buf, sum.pinf);
		pq_sendint64(&buf, sum.ninf);
	}
	return PointerGetDatum(pq_endtypsend(&buf));
}

/*
 * The partial aggregate's value, in the current memory context or the state's
 */
Datum
zm_total_partial(const ZmTotal *total, const ZmState *state, int64 rows,
				 bool *isnull)
{
	int64 count = rows - state->nulls;
	Datum pair[] = {Int64GetDatum(count), Int64GetDatum((int64) state->sum)};

	*isnull = total->kind == ZM_EXTREME ?
				  !state->found :
				  count == 0 && total->kind > ZM_COUNT_VALUES;
	if (*isnull)
		return 0;

	switch (total->kind)
	{
		case ZM_COUNT_ROWS:
		case ZM_COUNT_VALUES:
			return pair[0];
		case ZM_SUM_SMALL:
			return pair[1];
		case ZM_AVG_SMALL:
			return PointerGetDatum(construct_array(pair,
												   2,
												   INT8OID,
												   sizeof(int64),
												   true,
												   TYPALIGN_DOUBLE));
		case ZM_SUM_BIG:
		case ZM_SUM_DECIMAL:
			return serialize_sum(total, state, count);
		case ZM_EXTREME:
			break;
	}
	return key_suffices(total) ?
			   zm_datum_of_key(total->encoding, state->key, false) :
			   state->value;
}

/* The same for so many copies of a value, which is NULL if *isnull is set */
Datum
zm_total_of_copies(const ZmTotal *total, Datum value, int64 copies,
				   bool *isnull)
{
	ZmState state = {0};

	if (total->kind == ZM_EXTREME)
		return value;

	if (*isnull)
		state.nulls = copies;
	else if (total->kind == ZM_SUM_DECIMAL)
	{
		zm_decimal_sum_add(&state.decimal,
						   DatumGetPointer(value),
						   CurrentMemoryContext);
		for (int i = 0; i < state.decimal.nplaces; i++)
			state.decimal.places[i] *= copies;
	}
	else if (total->kind > ZM_COUNT_VALUES)
		state.sum = (int128) zm_value_of_datum(total->encoding, value).key *
					copies;
	return zm_total_partial(total, &state, copies, isnull);
}
