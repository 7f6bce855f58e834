// Keywords that just become an attribute. The attribute's name serves as a keyword too.
#include "core/submit/policy.h"
#include "core/submit/steps.h"

static const Keyword KEYWORDS[] = {
    {"allowed_execute_duration", "AllowedExecuteDuration", KEYWORD_EXPRESSION},
    {"allowed_job_duration", "AllowedJobDuration", KEYWORD_EXPRESSION},
    {"batch_id", "JobBatchId", KEYWORD_UNQUOTED},
    {"batch_name", "JobBatchName", KEYWORD_UNQUOTED},
    {"checkpoint_exit_code", "SuccessCheckpointExitCode", KEYWORD_INTEGER},
    {"cron_day_of_month", "CronDayOfMonth", KEYWORD_STRING},
    {"cron_day_of_week", "CronDayOfWeek", KEYWORD_STRING},
    {"cron_hour", "CronHour", KEYWORD_STRING},
    {"cron_minute", "CronMinute", KEYWORD_STRING},
    {"cron_month", "CronMonth", KEYWORD_STRING},
    {"cuda_version", "CUDAVersion", KEYWORD_STRING},
    {"dag_node_name", "DAGNodeName", KEYWORD_STRING},
    {"dagman_job_id", "DAGManJobId", KEYWORD_COUNT},
    {"description", "JobDescription", KEYWORD_STRING},
    {"docker_network_type", "DockerNetworkType", KEYWORD_STRING},
    {"dont_encrypt_input_files", "DontEncryptInputFiles", KEYWORD_STRING},
    {"dont_encrypt_output_files", "DontEncryptOutputFiles", KEYWORD_STRING},
    {"encrypt_execute_directory", "EncryptExecuteDirectory", KEYWORD_BOOLEAN},
    {"encrypt_input_files", "EncryptInputFiles", KEYWORD_STRING},
    {"encrypt_output_files", "EncryptOutputFiles", KEYWORD_STRING},
    {"job_lease_duration", "JobLeaseDuration", KEYWORD_EXPRESSION},
    {"job_machine_attrs", "JobMachineAttrs", KEYWORD_STRING},
    {"job_machine_attrs_history_length", "JobMachineAttrsHistoryLength", KEYWORD_COUNT},
    {"kill_sig", "KillSig", KEYWORD_STRING},
    {"job_max_vacate_time", "JobMaxVacateTime", KEYWORD_EXPRESSION},
    {"jobset", "JobSetName", KEYWORD_UNQUOTED},
    {"keep_claim_idle", "KeepClaimIdle", KEYWORD_EXPRESSION},
    {"leave_in_queue", "LeaveJobInQueue", KEYWORD_EXPRESSION},
    {"match_list_length", "LastMatchListLength", KEYWORD_INTEGER},
    {"materialize_max_idle", "JobMaterializeMaxIdle", KEYWORD_INTEGER},
    {"max_idle", "JobMaterializeMaxIdle", KEYWORD_INTEGER},
    {"max_materialize", "JobMaterializeLimit", KEYWORD_INTEGER},
    {"max_job_retirement_time", "MaxJobRetirementTime", KEYWORD_EXPRESSION},
    {"max_retries", "JobMaxRetries", KEYWORD_INTEGER},
    {"next_job_start_delay", "NextJobStartDelay", KEYWORD_EXPRESSION},
    {"noop_job", "IsNoopJob", KEYWORD_EXPRESSION},
    {"output_destination", "OutputDestination", KEYWORD_STRING},
    {"periodic_hold", "PeriodicHold", KEYWORD_EXPRESSION},
    {"periodic_hold_reason", "PeriodicHoldReason", KEYWORD_EXPRESSION},
    {"periodic_hold_subcode", "PeriodicHoldSubCode", KEYWORD_EXPRESSION},
    {"periodic_release", "PeriodicRelease", KEYWORD_EXPRESSION},
    {"periodic_remove", "PeriodicRemove", KEYWORD_EXPRESSION},
    {"periodic_vacate", "PeriodicVacate", KEYWORD_EXPRESSION},
    {"preserve_relative_paths", "PreserveRelativePaths", KEYWORD_BOOLEAN},
    {"prio", "JobPrio", KEYWORD_INTEGER},
    {"priority", "JobPrio", KEYWORD_INTEGER}, // after prio, which it overrides
    {"project_name", "ProjectName", KEYWORD_STRING},
    {"transfer_checkpoint_files", "TransferCheckpoint", KEYWORD_STRING},
    {"transfer_container", "TransferContainer", KEYWORD_BOOLEAN},
    {"transfer_output_remaps", "TransferOutputRemaps", KEYWORD_UNQUOTED},
    {"transfer_plugins", "TransferPlugins", KEYWORD_STRING},
    {"want_graceful_removal", "WantGracefulRemoval", KEYWORD_EXPRESSION},
    {"want_io_proxy", "WantIOProxy", KEYWORD_BOOLEAN},
    {"want_job_networking", "WantJobNetworking", KEYWORD_BOOLEAN},

    {"cron_minute", NULL, KEYWORD_NOT_MODELLED},
    {"cron_hour", NULL, KEYWORD_NOT_MODELLED},
    {"cron_day_of_month", NULL, KEYWORD_NOT_MODELLED},
    {"cron_day_of_week", NULL, KEYWORD_NOT_MODELLED},
    {"cron_month", NULL, KEYWORD_NOT_MODELLED},
    {"on_evict_checks", NULL, KEYWORD_NOT_MODELLED},
    {"retry_request_memory", NULL, KEYWORD_NOT_MODELLED},
    {"retry_request_memory_increase", NULL, KEYWORD_NOT_MODELLED},
    {"retry_request_memory_max", NULL, KEYWORD_NOT_MODELLED},
    {"tool_daemon_cmd", NULL, KEYWORD_NOT_MODELLED},
};

static Value list_value(Maker *maker, Setting setting)
{
    Strings items = maker_split(maker, maker_unquoted(maker, setting.text), LIST_SEPARATORS);
    return value_string(maker_join(maker, &items, ","));
}

static Value integer_value(Maker *maker, Setting setting, KeywordKind kind)
{
    int64_t integer = maker_integer(maker, setting);
    if (integer < 0 && kind == KEYWORD_COUNT)
        maker_fail(maker, setting, "%s must not be negative", setting.name);
    return value_integer(integer);
}

static void set_keyword(Maker *maker, const Keyword *keyword)
{
    const char *attribute = keyword->attribute;
    Setting setting = maker_keyword(maker, keyword->name, attribute);
    if (!setting.text)
        return;
    switch (keyword->kind) {
    case KEYWORD_EXPRESSION:
        maker_set_expression(maker, attribute, setting);
        break;
    case KEYWORD_STRING:
        maker_set_string(maker, attribute, setting);
        break;
    case KEYWORD_UNQUOTED:
        maker_set(maker, attribute, value_string(maker_unquoted(maker, setting.text)));
        break;
    case KEYWORD_LIST:
        maker_set(maker, attribute, list_value(maker, setting));
        break;
    case KEYWORD_BOOLEAN:
        maker_set(maker, attribute, value_boolean(maker_boolean(maker, setting, false)));
        break;
    case KEYWORD_INTEGER:
    case KEYWORD_COUNT:
        maker_set(maker, attribute, integer_value(maker, setting, keyword->kind));
        break;
    case KEYWORD_FORBIDDEN:
        maker_fail(maker, setting, "EXTENDED_SUBMIT_COMMANDS forbids %s", setting.name);
        break;
    case KEYWORD_NOT_MODELLED:
        submit_warn(maker->run, "The submit keyword %s is not modelled.", keyword->name);
        break;
    }
}

void make_plain_keywords(Maker *maker)
{
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
        set_keyword(maker, &KEYWORDS[i]);
}

void make_site_keywords(Maker *maker)
{
    vec_each(keyword, &maker->run->policy->keywords)
        set_keyword(maker, keyword);
}
