import pytest

from signoff.settings.config import read_config
from signoff.workflow.errors import ConfigError
from tests.cast import CONFIG


def read(tmp_path, content):
    path = tmp_path / "signoff.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_config(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("approvers", "aprovers", "rules[1]: unknown key 'aprovers'. Did you mean 'approvers'?"),
        ("[slack]", "[slak]", "unknown key 'slak'. Did you mean 'slack'?"),
        ('approvers = ["leads"]', "", "rules[1].approvers is missing"),
        ('["leads"]', "[]", "rules[1].approvers is empty"),
        ('["leads"]', '["leeds"]', "Did you mean 'leads'?"),
        ('["U0PRIYA", "U0LEE"]', "[]", "groups.leads is empty"),
        ('"U0LEE"', '"@lee"', "groups.leads[2]: '@lee' is not a Slack user"),
        ('"C0REFUNDS"', '"#refunds"', "slack.channel: '#refunds' is not a channel id"),
        ('"C0REFUNDS"', "7", "slack.channel should be text"),
        ('"refund"', '"refunds"', "rules[1].workflow: there is no workflow named 'refunds'"),
        ("[[rules]]", "[rules]", "rules should be a list"),
        ('"simulated"', '"simulated"\ntimeout = 20', "payments.timeout: 20 is not a length"),
        ('"simulated"', "simulated", "not valid TOML: Invalid value (at line 6"),
    ],
)
def test_a_broken_config_is_refused_with_its_key(tmp_path, old, new, message):
    with pytest.raises(ConfigError) as refused:
        read(tmp_path, CONFIG.replace(old, new))
    assert message in str(refused.value)
    assert str(refused.value).startswith(str(tmp_path))


def test_a_config_reads_the_same_as_a_windows_editor_saves_it(tmp_path):
    saved = CONFIG.replace("\n", " \r\n").encode("utf-8-sig")
    assert read(tmp_path, saved).policy == read(tmp_path, CONFIG).policy


def test_a_config_in_another_encoding_is_refused_with_the_fix(tmp_path):
    with pytest.raises(ConfigError, match="Save it again as UTF-8"):
        read(tmp_path, CONFIG.encode("utf-16"))
