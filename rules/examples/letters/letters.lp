% Suppliers' letters, read by a model, and checked against the dock's capacity.
% Try, in this folder: tenet solve letters.lp acme.txt bolt.txt --relation letter
% The replies at the end are recorded, so those letters need no model.

#relation letter(name: id, words: text) key(name).
#relation delivery(supplier: text, pallets: int, day: date).

#const dock_pallets = 50.

#concept delivery(Supplier, Pallets, Day) {
    require letter(_, Words).
    ask each delivery(Supplier, Pallets, Day) from "Which deliveries of pallets are promised?" in Words.
}

load(Day, Total) :- delivery(_, _, Day), Total = #sum { Pallets, Supplier : delivery(Supplier, Pallets, Day) }.
overbooked(Day) :- load(Day, Total), Total > dock_pallets.

#show delivery/3.  #show overbooked/1.

% Answers of smollm3-3b@127.0.0.1:8801
%@call 1 {"name": "llm.extract", "inputs": ["\"Which deliveries of pallets are promised?\"", "\"Acme will also bring twelve pallets on 19 March 2025.\"", "delivery(supplier(text),pallets(int),day(date))", "default", "0"], "rows": [["delivery(\"Acme\",12,\"2025-03-19\")", "\"Acme will also bring twelve pallets on 19 March 2025.\""]], "kind": "pure", "version": "1", "model": "smollm3-3b@127.0.0.1:8801", "settings": "{\"max_tokens\":2048,\"temperature\":0.8}", "reply": "{\"text_states_any\": true, \"rows\": [{\"quote\": \"Acme will also bring twelve pallets on 19 March 2025.\", \"supplier\": \"Acme\", \"pallets\": 12, \"day\": \"2025-03-19\"}]}", "seconds": 66.590388, "prompt_tokens": 192, "reply_tokens": 58, "overridden": false}
%@call 1 {"name": "llm.extract", "inputs": ["\"Which deliveries of pallets are promised?\"", "\"Dear buyers,\\nThank you for your order. Acme will deliver 40 pallets on 5 March 2025.\"", "delivery(supplier(text),pallets(int),day(date))", "default", "0"], "rows": [["delivery(\"Acme\",40,\"2025-03-05\")", "\"40 pallets\""]], "kind": "pure", "version": "1", "model": "smollm3-3b@127.0.0.1:8801", "settings": "{\"max_tokens\":2048,\"temperature\":0.8}", "reply": "{\"text_states_any\": true, \"rows\": [{\"quote\": \"40 pallets\", \"supplier\": \"Acme\", \"pallets\": 40, \"day\": \"2025-03-05\"}]}", "seconds": 53.506379, "prompt_tokens": 201, "reply_tokens": 46, "overridden": false}
%@call 1 {"name": "llm.extract", "inputs": ["\"Which deliveries of pallets are promised?\"", "\"Good news: Bolt can promise 25 pallets for March 5, 2025. The driver will call an hour ahead.\"", "delivery(supplier(text),pallets(int),day(date))", "default", "0"], "rows": [["delivery(\"Bolt\",25,\"2025-03-05\")", "\"Bolt can promise 25 pallets for March 5, 2025.\""]], "kind": "pure", "version": "1", "model": "smollm3-3b@127.0.0.1:8801", "settings": "{\"max_tokens\":2048,\"temperature\":0.8}", "reply": "{\"text_states_any\": true, \"rows\": [{\"quote\": \"Bolt can promise 25 pallets for March 5, 2025.\", \"supplier\": \"Bolt\", \"pallets\": 25, \"day\": \"2025-03-05\"}]}", "seconds": 66.54956, "prompt_tokens": 203, "reply_tokens": 59, "overridden": false}
%@call 1 {"name": "llm.extract", "inputs": ["\"Which deliveries of pallets are promised?\"", "\"Our office is closed over Easter, and the invoice of $900 will follow by post.\"", "delivery(supplier(text),pallets(int),day(date))", "default", "0"], "rows": [], "kind": "pure", "version": "1", "model": "smollm3-3b@127.0.0.1:8801", "settings": "{\"max_tokens\":2048,\"temperature\":0.8}", "reply": "{\"text_states_any\": false, \"rows\": []}", "seconds": 15.914629, "prompt_tokens": 194, "reply_tokens": 13, "overridden": false}
%@call 1 {"name": "llm.extract", "inputs": ["\"Which deliveries of pallets are promised?\"", "\"Good news: Bolt can promise 25 pallets for March 6, 2025. The driver will call an hour ahead.\"", "delivery(supplier(text),pallets(int),day(date))", "default", "0"], "rows": [["delivery(\"Bolt\",25,\"2025-03-06\")", "\"Bolt can promise 25 pallets for March 6, 2025.\""]], "kind": "pure", "version": "1", "model": "smollm3-3b@127.0.0.1:8801", "settings": "{\"max_tokens\":2048,\"temperature\":0.8}", "reply": "{\"text_states_any\": true, \"rows\": [{\"quote\": \"Bolt can promise 25 pallets for March 6, 2025.\", \"supplier\": \"Bolt\", \"pallets\": 25, \"day\": \"2025-03-06\"}]}", "seconds": 77.879091, "prompt_tokens": 203, "reply_tokens": 59, "overridden": false}
