global:
  scrape_interval: 1s
scrape_configs:
  - job_name: prometheus
    static_configs: [{targets: ["127.0.0.1:PORT"]}]
  - job_name: shop
    metrics_path: /user/shop.txt
    static_configs: [{targets: ["127.0.0.1:PORT"]}]
