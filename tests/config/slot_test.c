#include "tests/config/fixture.h"

#include "core/config/slot_layout.h"
#include "core/config/slot_policy.h"

static const char *read_inventory(const void *context, const char *path, Arena *arena)
{
    (void)arena;
    return strcmp(path, "gpus.inventory") == 0 ? context : NULL;
}

static bool lay_out(const char *text, const char *inventory, Ads *ads, Error *error)
{
    Config *config = config_of(text);
    StartdSetup setup = {config, "node.example.org",
                         .files = &(FileSupplier){read_inventory, inventory}};
    bool ok = slot_layout_ads(&setup, store_lasting(), ads, error);
    config_release(config);
    return ok;
}

static void assert_refused(const char *text, const char *message)
{
    Ads ads = {0};
    Error error = {0};
    assert_false(lay_out(text, "DetectedGPUs = 1\nnonsense\n", &ads, &error));
    assert_int_equal(ads.count, 0);
    assert_error(&error, message);
}

static void assert_policy(const Config *config, int type, const char *name, const char *wanted)
{
    Attributes attributes = {0};
    Text found = {0};
    assert_true(slot_policy_attributes(config, type, 1, &attributes, NULL));
    vec_each(attribute, &attributes)
        if (attribute->name == name_of(name))
            value_unparse(attribute->value, &found);
    assert_string_equal(text_string(&found), wanted);
    text_free(&found);
    vec_free(&attributes);
}

TEST(policy_has_what_the_startd_keeps_to_itself)
{
    Config *config = config_of("PREEMPT = a\nSLOT_TYPE_2_PREEMPT = b\nSLOT1_PREEMPT = c\n"
                               "IS_OWNER = d\nSLOT_TYPE_2_IS_OWNER = e\nSLOT_TYPE_3_IsOwner = f\n"
                               "CLAIM_WORKLIFE =\nSTARTD_ATTRS = KILL\n");
    assert_policy(config, 1, "PREEMPT", "a");
    assert_policy(config, 2, "PREEMPT", "b");
    assert_policy(config, 2, "IsOwner", "d");
    assert_policy(config, 3, "IsOwner", "f");
    assert_policy(config, 1, "WANT_VACATE", "true");
    assert_policy(config, 1, "CLAIM_WORKLIFE", "");
    assert_false(slot_policy_is_advertised(config, 1, 1, name_of("PREEMPT")));
    assert_true(slot_policy_is_advertised(config, 1, 1, name_of("KILL")));
    assert_true(slot_policy_is_advertised(config, 1, 1, NAME_Start));
    config_release(config);
}

TEST(a_type_overrides_a_knob_even_with_nothing)
{
    Config *config = config_of("SLOT_TYPE_1_MODIFY_REQUEST_EXPR_REQUESTCPUS =\n");
    Arena arena = {0};
    assert_null(slot_type_value(config, 1, "MODIFY_REQUEST_EXPR_REQUESTCPUS", &arena));
    assert_string_equal(slot_type_value(config, 2, "MODIFY_REQUEST_EXPR_REQUESTCPUS", &arena),
                        "quantize(RequestCpus,{1})");
    arena_free(&arena);
    config_release(config);
}

TEST(devices_carry_their_properties)
{
    Ads ads = {0};
    Eval eval = {0};
    assert_true(lay_out("MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cat gpus.inventory\n",
                        "DetectedGPUs = \"GPU-a, GPU-b\"\r\nCommon = [ Capability = 8.0 ]\r\n"
                        "GPU_b = [ id = \"GPU-b\"; Capability = 9.0; Note = \"a; \\\"b]\" ]\r\n",
                        &ads, NULL));
    const Expr *test =
        expr_parse(store_lasting(),
                   "AvailableGPUs[0].Id == \"GPU-a\" && GPUs_GPU_a.Capability == 8 &&"
                   "GPUs_GPU_b.Capability == 9 && size(GPUs_GPU_b.Note) == 6 &&"
                   "GPUs_Capability is undefined",
                   NULL);
    vec_each(ad, &ads) {
        AdRecord record = record_of_ad(*ad);
        assert_true(value_is_true(eval_expr(&eval, test, &record.record, NULL)));
    }
    assert_int_equal(ads.count, 1);
    eval_free(&eval);
    vec_free(&ads);
}

TEST(impossible_layouts_name_their_lines)
{
    assert_refused("NUM_SLOTS_TYPE_1 = 3\nSLOT_TYPE_1 = 50%\n",
                   "site.conf:2: SLOT_TYPE_1: the machine runs out of Cpus at slot 3");
    assert_refused("NUM_CPUS = 2\nNUM_SLOTS = 3\n",
                   "site.conf:2: NUM_SLOTS: the machine runs out of Cpus");
    assert_refused("NUM_SLOTS = 1000000000\n",
                   "site.conf:1: NUM_SLOTS: a machine may have at most");
    assert_refused("NUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1 = seats=1\n",
                   "site.conf:2: SLOT_TYPE_1: the machine has no resource 'seats'");
    assert_refused("NUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1 = cpus = 1\n",
                   "site.conf:2: SLOT_TYPE_1: write RESOURCE=AMOUNT");
    assert_refused("NUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1 = 2\n",
                   "site.conf:2: SLOT_TYPE_1: '2' must name a resource");
    assert_refused("NUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1 = 1/0\n",
                   "site.conf:2: SLOT_TYPE_1: '1/0' is not an amount");
    assert_refused("MACHINE_RESOURCE_Memory = 1\n",
                   "site.conf:1: MACHINE_RESOURCE_Memory: Memory is");
    assert_refused("\nPREEMPT = a &&\n", "site.conf:2: PREEMPT: ");
}

TEST(an_inventory_must_be_text)
{
    assert_refused("use FEATURE : GPUs\n",
                   "site.conf:1: MACHINE_RESOURCE_INVENTORY_GPUs: the inventory program is never");
    assert_refused("MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cat gpus.inventory\n",
                   "gpus.inventory:2: MACHINE_RESOURCE_INVENTORY_GPUs: expected NAME = VALUE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(policy_has_what_the_startd_keeps_to_itself),
        cmocka_unit_test(a_type_overrides_a_knob_even_with_nothing),
        cmocka_unit_test(devices_carry_their_properties),
        cmocka_unit_test(impossible_layouts_name_their_lines),
        cmocka_unit_test(an_inventory_must_be_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
