/*
 * compare.c
 *	  Tests for a subject compared with values.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/catcache.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "filter/compare.h"

/* By strategy: the one that holds exactly when it does not */
static const int negations[] = {
	[BTLessStrategyNumber] = BTGreaterEqualStrategyNumber,
	[BTLessEqualStrategyNumber] = BTGreaterStrategyNumber,
	[BTEqualStrategyNumber] = ZM_NOT_EQUAL,
	[BTGreaterEqualStrategyNumber] = BTLessStrategyNumber,
	[BTGreaterStrategyNumber] = BTLessEqualStrategyNumber,
	[ZM_NOT_EQUAL] = BTEqualStrategyNumber,
};

/* Returns false unless this is a built-in comparison of supported types. */
bool
zm_operator_lookup(Oid opno, Oid collation, bool commute, ZmOperator *op)
{
	Oid family;

	if (opno >= FirstGenbkiObjectId)
		return false;
	*op = (ZmOperator){.collation = collation};
	op_input_types(opno,
				   commute ? &op->right : &op->left,
				   commute ? &op->left : &op->right);
	if (zm_type_lookup(op->left) == NULL || zm_type_lookup(op->right) == NULL)
		return false;

	family = lookup_type_cache(op->left, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	op->strategy = get_op_opfamily_strategy(opno, family);
	if (op->strategy == 0)
	{
		if (get_op_opfamily_strategy(get_negator(opno), family) ==
			BTEqualStrategyNumber)
		{
			op->strategy = ZM_NOT_EQUAL;
			return true;
		}
		op->bytewise = true;
		op->strategy =
			get_op_opfamily_strategy(opno,
									 op->left == BPCHAROID ?
										 BPCHAR_PATTERN_BTREE_FAM_OID :
										 TEXT_PATTERN_BTREE_FAM_OID);
	}
	if (commute && op->strategy != 0)
		op->strategy = BTCommuteStrategyNumber(op->strategy);
	return op->strategy != 0;
}

static bool
is_equality(int strategy)
{
	return strategy == BTEqualStrategyNumber || strategy == ZM_NOT_EQUAL;
}

/* Why the comparison cannot become a test, or NULL if it can */
const char *
zm_comparison_obstacle(const ZmComparison *comparison)
{
	const ZmOperator *op = &comparison->op;
	const ZmType *type = comparison->subject.type;

	if (!zm_types_share_keys(type, zm_type_lookup(op->left)))
		return "operator is of another type than the column";
	if (!zm_encoding_is_string(type->encoding) || op->bytewise)
		return NULL;
	if (is_equality(op->strategy))
		return zm_type_keys_match_equality(type, op->collation) ?
				   NULL :
				   "collation is not deterministic";
	return zm_type_keys_match_order(type, op->collation) ?
			   NULL :
			   "collation is not bytewise";
}

/* Give the subject the right operand's type, where that is the wider one. */
static void
promote_subject(ZmSubject *subject, Oid right)
{
	Oid left = subject->type->oid;

	if (left == DATEOID && right != DATEOID)
		zm_subject_add_step(subject, (ZmStep){ZM_STEP_FROM_DATE});
	if (left != TIMESTAMPTZOID && right == TIMESTAMPTZOID)
		zm_subject_add_step(subject, (ZmStep){ZM_STEP_TO_UTC});
}

/* A right operand's key, in the subject's type where that is the wider one */
static int64
key_of_operand(Oid left, const ZmType *right, Datum value)
{
	int64 key = zm_value_of_datum(right->encoding, value).key;
	int overflow = 0;

	if (left == TIMESTAMPOID && right->oid == DATEOID)
		key = date2timestamp_opt_overflow((DateADT) key, &overflow);
	else if (left == TIMESTAMPTZOID && right->oid == DATEOID)
		key = date2timestamptz_opt_overflow((DateADT) key, &overflow);
	else if (left == TIMESTAMPTZOID && right->oid == TIMESTAMPOID)
		key = timestamp2timestamptz_opt_overflow(key, &overflow);

	if (overflow != 0)
		key = overflow > 0 ? DT_NOEND - 1 : DT_NOBEGIN + 1;
	return key;
}

static bool
holds_below(int strategy)
{
	return strategy < BTEqualStrategyNumber || strategy == ZM_NOT_EQUAL;
}

static bool
holds_at(int strategy)
{
	return strategy >= BTLessEqualStrategyNumber &&
		   strategy <= BTGreaterEqualStrategyNumber;
}

static bool
holds_above(int strategy)
{
	return strategy > BTEqualStrategyNumber;
}

/*
 * An enum's keys are OIDs, in no order, so try each label.  Adding one locks no
 * table, and we may not have heard of the newest: "doubt" says where those go.
 */
static void
add_labels(ZmRanges *keys, Oid enum_type, int strategy, Datum value, bool doubt)
{
	TypeCacheEntry *type = lookup_type_cache(getBaseType(enum_type), 0);
	CatCList *labels = SearchSysCacheList1(ENUMTYPOIDNAME,
										   ObjectIdGetDatum(type->type_id));
	ZmRanges sure = {0};

	for (int i = 0; i < labels->n_members; i++)
	{
		Oid label = ((Form_pg_enum) GETSTRUCT(&labels->members[i]->tuple))->oid;
		int order = compare_values_of_enum(type,
										   label,
										   DatumGetObjectId(value));
		bool holds = order < 0 ? holds_below(strategy) :
					 order > 0 ? holds_above(strategy) :
								 holds_at(strategy);

		if (holds != doubt)
			zm_ranges_add(&sure, label, label);
	}
	ReleaseSysCacheList(labels);

	zm_ranges_normalize(&sure);
	if (doubt)
		sure = zm_ranges_complement(&sure);
	zm_ranges_add_all(keys, &sure);
}

/*
 * "For all values" is built as the complement of "for some value, not", so that
 * both take one sort.  An inexact key must end up inside the result either way.
 */
static ZmTest *
test_keys(ZmCompiler *compiler, ZmComparison *comparison, bool nulls)
{
	ZmSubject *subject = &comparison->subject;
	const ZmType *right = zm_type_lookup(comparison->op.right);
	int strategy = comparison->all ? negations[comparison->op.strategy] :
									 comparison->op.strategy;
	ZmRanges keys = {0};

	promote_subject(subject, right->oid);
	for (int i = 0; i < comparison->nvalues; i++)
	{
		int64 key;
		bool exact;

		CHECK_FOR_INTERRUPTS();
		if (comparison->nulls[i])
			continue;
		if (right->oid == ANYENUMOID && !is_equality(strategy))
		{
			add_labels(&keys,
					   subject->column->vartype,
					   strategy,
					   comparison->values[i],
					   !comparison->all);
			compiler->inexact = true;
			continue;
		}

		key = key_of_operand(subject->type->oid, right, comparison->values[i]);
		exact = zm_key_is_exact(right->encoding, key);
		compiler->inexact |= !exact;
		if (holds_below(strategy) && key > PG_INT64_MIN)
			zm_ranges_add(&keys, PG_INT64_MIN, key - 1);
		if (exact ? holds_at(strategy) : !comparison->all)
			zm_ranges_add(&keys, key, key);
		if (holds_above(strategy) && key < PG_INT64_MAX)
			zm_ranges_add(&keys, key + 1, PG_INT64_MAX);
	}
	zm_ranges_normalize(&keys);
	if (comparison->all)
		keys = zm_ranges_complement(&keys);

	return zm_test_keys(subject->column->varattno,
						subject->column_type->encoding,
						zm_subject_invert(subject, keys, &compiler->inexact),
						nulls);
}

static ZmTest *
test_one_string(const ZmComparison *comparison, ZmString *string, bool nulls)
{
	AttrNumber attnum = comparison->subject.column->varattno;
	ZmEncoding encoding = comparison->subject.column_type->encoding;
	int strategy = comparison->op.strategy;
	ZmEnd end = {true, holds_at(strategy), *string};
	ZmEnd open = {0};
	ZmTest *test;

	if (is_equality(strategy))
		test = zm_test_strings(attnum, encoding, string, 1);
	else if (holds_below(strategy))
		test = zm_test_span(attnum, encoding, open, end);
	else
		test = zm_test_span(attnum, encoding, end, open);
	test->negated = strategy == ZM_NOT_EQUAL;
	test->nulls = nulls;
	return test;
}

static ZmTest *
test_strings(const ZmComparison *comparison, bool nulls)
{
	const ZmSubject *subject = &comparison->subject;
	ZmEncoding encoding = zm_type_lookup(comparison->op.right)->encoding;
	ZmString *strings = palloc(comparison->nvalues * sizeof(ZmString));
	List *tests = NIL;
	int n = 0;

	for (int i = 0; i < comparison->nvalues; i++)
	{
		if (!comparison->nulls[i])
			strings[n++] =
				zm_value_of_datum(encoding, comparison->values[i]).string;
	}

	/* IN and NOT IN */
	if (comparison->op.strategy ==
		(comparison->all ? ZM_NOT_EQUAL : BTEqualStrategyNumber))
	{
		ZmTest *test = zm_test_strings(subject->column->varattno,
									   subject->column_type->encoding,
									   strings,
									   n);

		test->negated = comparison->all;
		test->nulls = nulls;
		return test;
	}

	for (int i = 0; i < n; i++)
		tests = lappend(tests, test_one_string(comparison, &strings[i], nulls));
	return zm_test_combine(comparison->all ? ZM_TEST_AND : ZM_TEST_OR, tests);
}

/* The comparison has no obstacle.  It is changed in the process. */
ZmTest *
zm_comparison_test(ZmCompiler *compiler, ZmComparison *comparison,
				   ZmSense sense)
{
	int nnulls = 0;

	if (sense.negated)
	{
		comparison->op.strategy = negations[comparison->op.strategy];
		comparison->all = !comparison->all;
	}

	/*
	 * One NULL value can decide, and NULL values otherwise count for nothing.
	 */
	for (int i = 0; i < comparison->nvalues; i++)
		nnulls += comparison->nulls[i];
	if (nnulls > 0 && comparison->all != sense.unknown)
		return zm_test_constant(sense.unknown);
	if (nnulls == comparison->nvalues)
		return zm_test_constant(comparison->all);

	if (zm_encoding_is_string(comparison->subject.type->encoding))
		return test_strings(comparison, sense.unknown);
	return test_keys(compiler, comparison, sense.unknown);
}
