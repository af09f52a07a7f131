# Beside Kingfisher's own rules, which are made for code. In prose a key has only a label, or nothing at all.
rules:
  - id: prose.labelled-key
    name: A key with a label
    confidence: medium
    min_entropy: 3.0
    pattern: |
      (?xi)
      (?:(?:api|access|secret|private|auth)[\x20_-]?(?:key|schlüssel)|(?:^|[^_]|(?:access|auth|api|bot|refresh|session|bearer|gateway|admin|(?-i:[A-Z0-9]))_)token|secret|bearer|密钥|令牌|APIキー|トークン|ключ|токен)
      (?:\x20is|["'\x20]{0,6}[:=])?["'\x20]{0,6}
      (?:[=:"'\x20])
      ([a-z0-9][a-z0-9_+.:=-]{19,200})
      (?:[^a-z0-9_+.:=/(-]|$)
  - id: prose.password
    name: A password with a label
    confidence: medium
    min_entropy: 2.5
    pattern: |
      (?xi)
      (?:password|passwd|passphrase|passwort|kennwort|contraseña|mot\x20de\x20passe|senha|密码|パスワード|пароль)
      ["'\x20]{0,6}[:=]["'\x20]{0,6}
      ([a-z0-9!@\#%^&_+?-]{8,64})
      (?:["'\s]|$)
  - id: prose.secret-key
    name: A key of the form that most model providers use
    confidence: medium
    min_entropy: 3.0
    pattern: \b(sk-[A-Za-z0-9_-]{24,200})
  - id: prose.aws-access-key
    name: An AWS access key without its secret
    confidence: medium
    min_entropy: 3.0
    pattern: \b(AKIA[A-Z0-9]{16})\b
  - id: prose.telegram-bot-token
    name: A Telegram bot token without the word Telegram
    confidence: medium
    min_entropy: 3.0
    pattern: ([0-9]{8,12}:AA[A-Za-z0-9_-]{33})
