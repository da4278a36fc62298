from docubot.cli import main

raise SystemExit(main())
