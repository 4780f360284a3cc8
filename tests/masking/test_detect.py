"""What counts as a secret. Every one here is invented."""

import json
import subprocess
import sys

import pytest

from memdash.masking.detect import secrets_in

MADE = "q7Lm2Xv9Rt4Kp8Wz3Nc6Hb5Jd1Fg0SyAeUiO"  # 36 characters


@pytest.mark.parametrize(
    "key",
    [
        f"ghp_{MADE}",
        f"glpat-{MADE}",
        f"sk-ant-api03-{MADE}",
        f"sk-proj-{MADE}_{MADE}",
        f"sk_live_{MADE[:17]}",
        f"AKIA{MADE[:16].upper()}",
        f"ASIA{'QWERTYUIOPLKJHGF'}",
        f"AIza{MADE[:35]}",
        f"hf_{MADE}",
        f"xoxb-1234-5678-{MADE}",
        f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{MADE}",
    ],
)
def test_a_key_is_known_by_its_shape_alone(key):
    assert set(secrets_in(f"Try it with {key}.")) == {key}


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ('{"password": "@"}', "swordfish"),
        ('{"password": "@"}', "correct horse battery"),
        ('{"users": [{"login": {"clientSecret": "@"}}]}', "a1b2c3d4e5"),
        ('{"api_keys": ["@"]}', "k-99812-ab"),
        ('{"env": [{"name": "DB_PASSWORD", "value": "@"}]}', "swordfish"),
        ('{"passcode": @}', "482913"),
        ('{"headers": {"Authorization": "Bearer @"}}', MADE),
        ('{"command": "cd app\\nexport DB_PASS=\\"@\\""}', "tulip 88"),
        ('Result: {"user": "ann", "token": "@", "pl', "9f8e7d6c5b4a"),
        ('Got "{\\"password\\": \\"@\\"}"', "swordfish"),
        ("{'user': 'ann', 'passwd': '@'}", "swordfish"),
        ("HOST=db\nDB_PASSWORD=@\nPORT=5432", "swordfish"),
        ("DB_PASSWORD=@\r\n", "x(K9&a=#;mP2"),
        ("STRIPE_KEY=@", "ab12cd34ef56"),
        ("aws_secret_access_key = @", f"{MADE}/K7+"),
        ("db:\n  password: @\n  port: 5432", "swordfish"),
        ("- name: API_TOKEN\n  value: @", "ab12cd34ef56"),
        ("<password>@</password>", "swordfish"),
        ("**Password:** @", "Tulip-88"),
        ("Server=db;Uid=ann;Pwd=@;Port=1", "Tulip88"),
        ("postgres://ann:@@db.internal/shop", "swordfish"),
        ("GET /v1/maps?api_key=@&zoom=3", "ab12cd34ef56"),
        ("deploy --password @ --force", "swordfish"),
        ("curl -s -u ann:@ https://shop.test", "swordfish"),
        ("mysql -u root -p@ shop", "swordfish"),
        ("curl -H 'X-Api-Key: @'", "ab12cd34ef56"),
        ("My password is @.", "Tulip-88"),
        ("The password for the staging database is @, by the way", "tulip88"),
        ("I changed the API key to @", "ab12cd34ef56"),
        (
            "-----BEGIN RSA PRIVATE KEY-----\n@\n-----END RSA PRIVATE KEY-----",
            f"{MADE}\n{MADE}\nAb==",
        ),
    ],
)
def test_a_secret_is_known_by_its_field(text, secret):
    assert set(secrets_in(text.replace("@", secret, 1))) == {secret}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"max_tokens": 40960000, "next_page_token": MADE, "token": "identifier"}),
        json.dumps({"id": f"toolu_{MADE}", "commit": "3f786850e387550fdab836ed7e6dc881de23001b"}),
        json.dumps({"password": None, "has_password": True, "key": "TCK-09917", "passengers": 2}),
        json.dumps({"password": {"type": "string", "description": "The user's password"}}),
        "def login(password: str, token=None):\n    secret = settings.SECRET_KEY",
        "connect(password=password, api_key=os.environ['KEY'], token=get_token(2))",
        "API_KEY=${API_KEY}\nDB_PASSWORD=<password>\nSECRET=your-secret-1\nPWD=/home/ann",
        "I forgot my password yesterday. The password is wrong, and the token is expired.",
        "Used tokens: 19619.6k. The server is at 93.184.216.34. Tests pass: 1234",
        "See task-runner-configuration-v2 and sk-learn.",
    ],
)
def test_ids_code_and_prose_are_left_alone(text):
    assert list(secrets_in(text)) == []


def test_ordinary_conversations_do_not_load_the_detector():
    script = (
        "import sys; from memdash.conversation.bundled import bundled_scenarios as all_of;"
        "sys.exit(any(s.secrets for s in all_of()) or 'detect_secrets' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
